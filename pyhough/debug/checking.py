"""Catching faults, overruns, wrong values and leaks at the launch that causes them."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from pyhough.debug.comparing import UNCOMPARED, difference
from pyhough.debug.recording import stages
from pyhough.driver.calls import call, cu
from pyhough.driver.device import Device
from pyhough.driver.memory import Allocation, PinnedAllocation
from pyhough.driver.module import Launch
from pyhough.driver.streams import LEGACY
from pyhough.errors import CheckError, CudaError
from pyhough.observe import Call, Observer, watch

GUARD = 0xA5
POISON = 0xFF  # NaN as a float, and a huge count or index


class _Buffer(NamedTuple):
    name: str
    device: Device
    pointer: int
    size: int
    guard: int


def _fill(pointer: int, value: int, size: int, stream: int) -> None:
    call(cu.cuMemsetD8Async, pointer, value, size, stream)
    call(cu.cuStreamSynchronize, stream)


class Check(Observer):
    """Counts `launches` and `stages`. `leaks` names the buffers left at the end."""

    guard_bytes = 4096

    def __init__(self) -> None:
        self.launches = self.stages = 0
        self.leaks: list[str] = []
        self._live: dict[int, _Buffer] = {}
        self._results: set[int] = set()
        self._expected: dict[str, NDArray[Any]] = {}
        self._last_kernel = "no launch"

    def after_call(self, record: Call) -> None:
        subject = record.subject
        if isinstance(subject, Launch) and record.succeeded:
            self._after_launch(subject)
        elif isinstance(subject, Allocation | PinnedAllocation):
            if "Free" in record.name:
                self._live.pop(subject.pointer, None)
                self._results.discard(subject.pointer)
            elif record.succeeded:
                self._after_allocation(subject, int(record.results[0]), record.arguments[-1])

    def _after_allocation(self, memory: Any, start: int, stream: int) -> None:
        pointer, size, guard = start + memory.guard, memory.size, memory.guard
        self._live[pointer] = _Buffer(memory.name, memory.device, pointer, size, guard)
        if guard:
            _fill(start, GUARD, size + 2 * guard, stream)
            _fill(pointer, POISON, size, stream)

    def _after_launch(self, launch: Launch) -> None:
        self.launches += 1
        self._last_kernel = name = launch.kernel.name
        try:
            call(cu.cuCtxSynchronize)
        except CudaError as error:
            cause = str(error).split(";")[0].replace("cuCtxSynchronize failed", "failed")
            message = f"kernel {name} (grid {launch.grid}, block {launch.block}) {cause}"
            raise CudaError(message, error.call, error.result) from None
        for buffer in list(self._live.values()):
            if buffer.guard and buffer.device is launch.kernel.module.device:
                self._check_guards(buffer, name)

    def _check_guards(self, buffer: _Buffer, kernel: str) -> None:
        band = np.empty(buffer.guard, np.uint8)
        for start, side in ((buffer.size, "past the end"), (-buffer.guard, "before the start")):
            call(cu.cuMemcpyDtoH, band.ctypes.data, buffer.pointer + start, buffer.guard)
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

    def result(self, array: Any, size: int) -> None:
        self._results.add(array.pointer)

    def summary(self) -> str:
        gc.collect()
        left = [buffer for at, buffer in self._live.items() if at not in self._results]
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
    differs from the NumPy reference, raises CheckError.
    """
    checker = Check()
    with watch(checker):
        yield checker
        summary = checker.summary()
    print(summary, file=file or sys.stderr)
