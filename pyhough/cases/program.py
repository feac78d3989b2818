"""One process of the program that is being captured. inject.c is the other end of its socket."""

import socket
import struct
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from pyhough.cases.driver_calls import error_name
from pyhough.driver.launch import LaunchShape, dim3
from pyhough.errors import Error

News = IntEnum("News", "FAILED ALLOCATED TEXTURE GRAPH CUBIN CUBIN_IS LAUNCH ANSWER", start=0)
Directive = IntEnum(
    "Directive", "PROCEED IGNORE FOLLOW WAIT DESCRIBE PARAMETER VARIABLE RANGE READ", start=0
)
_MESSAGE, _SHAPE = struct.Struct("4Q"), struct.Struct("12I")
_SUBSCRIBED_ALREADY = 39


class CaptureError(Error):
    """A launch cannot be captured. The program goes on."""


class Message(NamedTuple):
    kind: int
    a: int
    b: int
    content: bytes


class HeldLaunch(NamedTuple):
    kernel: str
    shape: LaunchShape
    is_in_graph: bool


class Process:
    """What one process has told so far. Its cubins wait in a folder."""

    def __init__(self, connection: socket.socket, folder: Path) -> None:
        self._connection, self._reader, self._folder = connection, connection.makefile("rb"), folder
        self.allocations: dict[int, bool] = {}
        """Each address that was ever allocated, and whether cuMemMap did it."""
        self.textures: set[int] = set()
        self.has_graphs = False
        self.cubins: list[Path] = []
        self.cubin_of_module: dict[int, Path] = {}

    def _read(self, size: int) -> bytes:
        if len(content := self._reader.read(size)) < size:
            raise EOFError
        return content

    def _next(self) -> Message:
        """Take note of the news up to the next launch or answer, and return that."""
        while True:
            kind, a, b, size = _MESSAGE.unpack(self._read(_MESSAGE.size))
            content = self._read(size)
            if kind == News.ALLOCATED:
                self.allocations[a] = bool(b)
            elif kind == News.TEXTURE:
                self.textures.add(a)
            elif kind == News.GRAPH:
                self.has_graphs = True
            elif kind == News.CUBIN:
                self.cubins.append(self._folder / f"{a}.cubin")
                self.cubins[-1].write_bytes(content)
            elif kind == News.CUBIN_IS:
                self.cubin_of_module[b] = self._folder / f"{a}.cubin"
            elif kind == News.FAILED:
                cause = content.decode(errors="replace") or f"it gave error {a}"
                cause = "a profiler is using it" if a == _SUBSCRIBED_ALREADY else cause
                raise CaptureError(f"CUPTI did not start in the program: {cause}")
            else:
                return Message(kind, a, b, content)

    def launches(self) -> Iterator[HeldLaunch]:
        """Yield each launch, which is held until it is let go. This ends with EOFError."""
        while True:
            content = self._next().content
            numbers = _SHAPE.unpack_from(content)
            grid, block, cluster = (dim3(numbers[at : at + 3]) for at in (0, 3, 6))
            shared, is_cooperative, is_in_graph = numbers[9:]
            has_cluster = max(cluster) > 1
            shape = LaunchShape(
                grid, block, shared, bool(is_cooperative), cluster if has_cluster else None
            )
            yield HeldLaunch(content[_SHAPE.size :].decode(errors="replace"), shape, is_in_graph)

    def direct(self, kind: Directive, a: int = 0, b: int = 0, name: bytes = b"") -> None:
        self._connection.sendall(_MESSAGE.pack(kind, a, b, len(name)) + name)

    def ask(self, kind: Directive, a: int = 0, b: int = 0, name: bytes = b"") -> Message:
        """Send a directive and return its answer, whose `a` is a CUresult."""
        self.direct(kind, a, b, name)
        return self._next()

    def describe(self) -> tuple[int, int, int]:
        """Return the held launch's module, its carveout, and the context's stack size."""
        answer = self.ask(Directive.DESCRIBE)
        if answer.a:
            raise CaptureError(f"the driver does not know its function ({error_name(answer.a)})")
        carveout, stack = struct.unpack("2q", answer.content)
        return answer.b, carveout, stack

    def parameters(self) -> list[bytes]:
        found: list[bytes] = []
        while not (answer := self.ask(Directive.PARAMETER, len(found))).a:
            found.append(answer.content)
        return found

    def _extent(self, answer: Message) -> tuple[int, int] | None:
        return None if answer.a else (answer.b, answer.b + int.from_bytes(answer.content, "little"))

    def variable(self, module: int, symbol: str) -> tuple[int, int] | None:
        """Return a variable's start and end."""
        return self._extent(self.ask(Directive.VARIABLE, module, name=symbol.encode()))

    def allocation_at(self, address: int) -> tuple[int, int] | None:
        return self._extent(self.ask(Directive.RANGE, address))

    def read(self, address: int, size: int) -> bytes:
        answer = self.ask(Directive.READ, address, size)
        if answer.a:
            raise CaptureError(
                f"it points to memory at {address:#x} that cannot be read ({error_name(answer.a)})"
            )
        return answer.content
