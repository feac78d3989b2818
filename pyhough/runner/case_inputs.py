"""A launch's inputs from a case.

A case knows allocations, and no buffers. So each is cut where a parameter points into it, and
each piece gets that parameter's name and type.
"""

from collections.abc import Collection
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pyhough.cases import pointers
from pyhough.cases.case import Bytes, Case, Region
from pyhough.cases.driver_calls import grow_stacks
from pyhough.cases.placing import Place, Placed
from pyhough.engine.grids import blocks
from pyhough.errors import UsageError
from pyhough.runner.answers import same_bytes
from pyhough.runner.contents import Array
from pyhough.runner.kernel import Kernel
from pyhough.runner.module import Module
from pyhough.runner.signature import compiled_signature
from pyhough.runner.trial import Inputs, Loaded, Outputs
from pyhough.toolchain.names import demangle

_BYTES = np.dtype(np.uint8)
_POOL_STEP = 2 << 20  # A framework's blocks are multiples of this.


class _Pointer(NamedTuple):
    label: str
    dtype: np.dtype[Any] | None


class _Piece(NamedTuple):
    region: Region
    start: int
    end: int
    dtype: np.dtype[Any] | None

    def of(self, content: Bytes) -> Array:
        return content[self.start : self.end].view(self.dtype or _BYTES)


def _pointers(case: Case) -> dict[int, _Pointer]:
    """Describe each word of the parameters by its value. A typed one counts first."""
    sizes = list(map(len, case.parameters))
    found: dict[int, _Pointer] = {}
    signature = compiled_signature(demangle(case.kernel).types, sizes)
    for parameter, content in zip(signature, case.parameters, strict=True):
        dtype = parameter.dtype.base if parameter.is_pointer and parameter.dtype else None
        for index, word in enumerate(pointers.words_of(content).tolist()):
            offset = f"+{pointers.WORD * index}" if len(content) > pointers.WORD else ""
            if word not in found or (dtype and not found[word].dtype):
                found[word] = _Pointer(f"{parameter.number}{offset}", dtype)
    return found


def _last_change(before: Bytes, after: Bytes) -> int:
    """Return how many bytes there are up to the last that differs."""
    is_changed = before != after
    return len(before) - int(is_changed[::-1].argmax()) if is_changed.any() else 0


def _plain_name(symbol: str) -> str:
    return demangle(symbol).name.rpartition("::")[2]


class CaseInputs(Inputs):
    """A case's buffers. `recorded` are the program's outputs, and `assumed` types the untyped."""

    before: dict[str, Array]
    dumps: dict[str, str]
    ends: Collection[Place] | None = None
    """The pointers that `Placed` is to take for the ends of allocations."""

    def __init__(self, case: Case, assumed: np.dtype[Any] | None) -> None:
        self.case, self._assumed = case, assumed
        self._contents = {each.address: case.content(each, each.before) for each in case.regions}
        self._pieces: dict[str, _Piece] = {}
        self.before, self.dumps, self.recorded = {}, {}, dict[str, Array]()
        self.untyped: list[str] = []
        """The buffers of unknown type that the program's launch changed."""
        self.in_blocks: list[str] = []
        """The buffers that seem to lie in a larger allocation."""
        found = _pointers(case)
        for region in case.regions:
            self._cut(region, found)
        self.outputs = list(self._pieces)

    def __reduce__(self) -> Any:
        return CaseInputs, (self.case, self._assumed)

    def _add(self, name: str, piece: _Piece, after: Bytes) -> None:
        before = self._contents[piece.region.address]
        self._pieces[name], self.before[name] = piece, piece.of(before)
        if not self.case.failure:
            self.recorded[name] = piece.of(after)
        if not same_bytes(piece.of(before), piece.of(after)):
            self.dumps.setdefault(name, f"{piece.region.address + piece.start:x}")
            self.untyped += [] if piece.dtype else [name]

    def _describe(self, region: Region, inside: dict[int, _Pointer], start: int) -> _Pointer:
        """Return the name and the type of what lies at this offset."""
        if start in inside:
            label, dtype = inside[start]
            self.dumps[f"argument {label}"] = f"arg{label}"
            return _Pointer(f"argument {label}", dtype or self._assumed)
        if region.variable:
            name = demangle(region.variable).name
            return _Pointer(region.variable if name in self._pieces else name, None)
        return _Pointer(f"the memory at {region.address:#x}", None if inside else self._assumed)

    def _cut(self, region: Region, found: dict[int, _Pointer]) -> None:
        before = after = self._contents[region.address]
        if region.after and region.after != region.before:
            after = self.case.content(region, region.after)
        offsets = {address - region.address: each for address, each in found.items()}
        inside = {offset: each for offset, each in offsets.items() if 0 <= offset < region.size}
        is_block = bool(inside.keys() - {0}) or region.size % _POOL_STEP == 0
        for start, end in pairwise([*sorted({0, *inside}), region.size]):
            name, dtype = self._describe(region, inside, start)
            self.in_blocks += [name] if is_block and start in inside else []
            # In a block, what follows the last change belongs to others, and may be of any type.
            changed = _last_change(before[start:end], after[start:end]) if is_block else 0
            size = (dtype or _BYTES).itemsize
            middle = start + size * min(blocks(changed or end, size), (end - start) // size)
            if middle == start or (region.address + start) % size:
                middle, dtype = end, None
            self._add(name, _Piece(region, start, middle, dtype), after)
            if middle < end:
                self._add(f"the memory after {name}", _Piece(region, middle, end, None), after)

    def variables_in(self, module: Module) -> dict[int, str]:
        """Find the case's variables in a module. A static one's symbol differs in each build."""
        symbols, found = module.variable_symbols(), dict[int, str]()
        for region in self.case.regions:
            if region.variable:
                name = _plain_name(region.variable)
                alike = [each for each in symbols if each == region.variable]
                alike = alike or [each for each in symbols if _plain_name(each) == name]
                if len(alike) == 1 and alike[0] not in found.values():
                    found[region.address] = alike[0]
                    if (size := module.variable(alike[0]).size) != region.size:
                        raise UsageError(
                            f"{name} has {size:,} bytes in {module.source}, "
                            f"and {region.size:,} in the case"
                        )
        return found

    def to_fill(self, module: Module) -> list[Region]:
        """Return the regions, less the tables of addresses that the loader fills itself."""
        cubin, symbols = module.cubin, self.variables_in(module)
        tables = {at for at, symbol in symbols.items() if cubin and cubin.holds_addresses(symbol)}
        return [region for region in self.case.regions if region.address not in tables]

    def load(self, module: Module, symbol: str, start: int = 0) -> Loaded:
        kernel = Kernel(module, symbol, checks_types=False)
        if kernel.parameter_sizes != (sizes := list(map(len, self.case.parameters))):
            raise UsageError(
                f"{kernel.demangled} in {module.source} has parameters of "
                f"{kernel.parameter_sizes} bytes, and the case has {sizes}"
            )
        if self.case.carveout >= 0:
            kernel.set_attribute("PREFERRED_SHARED_MEMORY_CARVEOUT", self.case.carveout)
        grow_stacks(module.device, self.case.stack)
        variables = {at: module.variable(name) for at, name in self.variables_in(module).items()}
        placed = Placed(self.case, module.device, variables, self.ends)
        filled = self.to_fill(module)
        for region in filled:
            placed.write(region, self._contents[region.address])

        def read(names: Collection[str]) -> Outputs:
            contents = {}
            for region in filled:  # Keeping only what has changed saves most of the host's memory.
                content = placed.read(region)
                if not np.array_equal(content, self._contents[region.address]):
                    contents[region.address] = content
            contents = self._contents | contents
            return {n: self._pieces[n].of(contents[self._pieces[n].region.address]) for n in names}

        arrays = {
            name: placed.arrays[piece.region.address][piece.start : piece.end]
            for name, piece in self._pieces.items()
        }
        return Loaded(kernel, list(placed.parameters), arrays, read)

    def bytes_to_move(self) -> int:
        sizes = [region.size for region in self.case.regions if not region.variable]
        return 0 if self.in_blocks else sum(sizes)
