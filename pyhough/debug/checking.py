"""Catching faults, overruns, wrong values and leaks at the launch that causes them."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from pyhough.arrays.allocator import Block
from pyhough.arrays.array import DeviceArray
from pyhough.debug.comparing import UNCOMPARED, difference
from pyhough.debug.recording import stages
from pyhough.driver import memory, streams
from pyhough.driver.launch import Launch
from pyhough.driver.streams import LEGACY
from pyhough.errors import CheckError, CudaError
from pyhough.observe import Call, Mode, Observer, Results, watch

GUARD = 0xA5
POISON = 0xFF  # NaN as a float, and a huge count or index


def _fill(pointer: int, value: int, size: int, stream: int) -> None:
    memory.fill(pointer, value, size, stream)
    streams.synchronize(stream)


class _Poisoner(Observer):
    """Leaves a job as it runs in production. Right values from an earlier run would hide a race."""

    mode = Mode(stepwise=False)

    def allocated(self, block: Block, stream: int) -> None:
        if not block.pinned:
            self.reusing(block, stream)

    def reusing(self, block: Block, stream: int) -> None:
        memory.fill(block.pointer, POISON, block.size, stream)


class Check(Observer):
    """Counts `launches` and `stages`. `leaks` names the buffers left at the end."""

    def __init__(self, guard_bytes: int = 4096) -> None:
        self.mode = Mode(guard_bytes=guard_bytes)
        self.launches = self.stages = 0
        self.leaks: list[str] = []
        self._blocks: list[Block] = []
        self._results: list[Block | None] = []
        self._expected: dict[str, NDArray[Any]] = {}
        self._last_kernel = "no launch"

    def after_call(self, call: Call) -> None:
        if isinstance(call.subject, Launch) and call.succeeded:
            self._after_launch(call.subject)

    def _live_blocks(self) -> list[Block]:
        self._blocks = [block for block in self._blocks if block.live]
        self._results = [block for block in self._results if block and block.live]
        return self._blocks

    def allocated(self, block: Block, stream: int) -> None:
        self._blocks.append(block)
        if block.guard:
            _fill(block.pointer - block.guard, GUARD, block.size + 2 * block.guard, stream)
            _fill(block.pointer, POISON, block.size, stream)

    def _after_launch(self, launch: Launch) -> None:
        self.launches += 1
        self._last_kernel = name = launch.kernel.demangled
        try:
            launch.kernel.device.synchronize()
        except CudaError as error:
            cause = str(error).split(";")[0].replace("cuCtxSynchronize failed", "failed")
            message = f"kernel {name} (grid {launch.grid}, block {launch.block}) {cause}"
            raise CudaError(message, error.call, error.result) from None
        for buffer in self._live_blocks():
            if buffer.guard and buffer.device is launch.kernel.device:
                self._check_guards(buffer, name)

    def _check_guards(self, buffer: Block, kernel: str) -> None:
        band = np.empty(buffer.guard, np.uint8)
        for start, side in ((buffer.size, "past the end"), (-buffer.guard, "before the start")):
            memory.download(band.ctypes.data, buffer.pointer + start, buffer.guard, LEGACY)
            if len(touched := start + np.flatnonzero(band != GUARD)):
                _fill(buffer.pointer + start, GUARD, buffer.guard, LEGACY)
                raise CheckError(
                    f"kernel {kernel} wrote {side} of {buffer.name}, which has {buffer.size} "
                    f"bytes: at offsets {touched[0]} to {touched[-1]}"
                )

    def job(self, reference: Callable[[], object]) -> None:
        with stages() as self._expected:
            reference()

    def wants(self, stage: str) -> bool:
        return stage in self._expected and stage not in UNCOMPARED

    def stage(self, name: str, values: NDArray[Any]) -> None:
        self.stages += 1
        if fault := difference(name, values, self._expected.pop(name)):
            self._expected = {}
            raise CheckError(f"after kernel {self._last_kernel}, stage {name} {fault}")

    def job_done(self, results: Callable[[], Results], again: Callable[[], Results]) -> None:
        checked = results()
        for how in ("as a new graph", "as a graph with new pointers"):
            with watch(_Poisoner()):
                production = again()
            for name, values in production.items():
                if fault := difference(name, values, checked[name], "the checked run"):
                    raise CheckError(f"repeated {how}, {name} {fault}")

    def result(self, array: DeviceArray) -> None:
        self._results.append(array.block)

    def summary(self) -> str:
        gc.collect()
        left = [block for block in self._live_blocks() if block not in self._results]
        self.leaks = [buffer.name for buffer in left]
        leaks = ", ".join(f"{buffer.name} ({buffer.size} bytes)" for buffer in left)
        return (
            f"check: launches: {self.launches}; stages compared with the reference: {self.stages}; "
            f"leaked: {leaks or 'nothing'}"
        )


@contextmanager
def check(file: TextIO | None = None) -> Iterator[Check]:
    """Check every launch, and print a summary with any leaks, to stderr by default.

    A fault raises CudaError with its kernel's name. A write beside a buffer, or a stage that
    differs from the NumPy reference, raises CheckError. So does a result that changes when the
    job is then repeated as it runs with no tool.
    """
    checker = Check()
    with watch(checker):
        yield checker
        summary = checker.summary()
    print(summary, file=file or sys.stderr)
