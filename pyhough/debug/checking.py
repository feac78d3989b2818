"""Catching faults, overruns, wrong values and leaks at the launch that causes them."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from pyhough.arrays.allocator import Slab
from pyhough.arrays.array import DeviceArray
from pyhough.debug.comparing import UNCOMPARED, difference
from pyhough.debug.recording import stages
from pyhough.driver import memory, streams
from pyhough.driver.launch import Launch
from pyhough.driver.streams import LEGACY
from pyhough.errors import CheckError, CudaError
from pyhough.observe import Call, Mode, Observer, Results, watch

GUARD = 0xA5
POISON = 0xFF  # It reads as NaN, or as a huge count or index.


def _fill(pointer: int, value: int, size: int, stream: int) -> None:
    memory.fill(pointer, value, size, stream)
    streams.synchronize(stream)


class _Poisoner(Observer):
    """Poisons a job's buffers, since right values from an earlier run would hide a race."""

    mode = Mode(stepwise=False)

    def allocated(self, slab: Slab, stream: int) -> None:
        if not slab.pinned:
            self.reusing(slab, stream)

    def reusing(self, slab: Slab, stream: int) -> None:
        memory.fill(slab.pointer, POISON, slab.size, stream)


class Check(Observer):
    """The state of `check`. It counts `launches` and `stages`, and `leaks` names what is left."""

    def __init__(self, guard_bytes: int = 4096) -> None:
        self.mode = Mode(guard_bytes=guard_bytes)
        self.launches = self.stages = 0
        self.leaks: list[str] = []
        self._slabs: list[Slab] = []
        self._results: list[Slab | None] = []
        self._expected: dict[str, NDArray[Any]] = {}
        self._last_kernel = "no launch"

    def after_call(self, call: Call) -> None:
        if isinstance(call.subject, Launch) and call.succeeded:
            self._after_launch(call.subject)

    def _live_slabs(self) -> list[Slab]:
        self._slabs = [slab for slab in self._slabs if slab.live]
        self._results = [slab for slab in self._results if slab and slab.live]
        return self._slabs

    def allocated(self, slab: Slab, stream: int) -> None:
        self._slabs.append(slab)
        if slab.guard:
            _fill(slab.pointer - slab.guard, GUARD, slab.size + 2 * slab.guard, stream)
            _fill(slab.pointer, POISON, slab.size, stream)

    def _after_launch(self, launch: Launch) -> None:
        self.launches += 1
        self._last_kernel = name = launch.kernel.demangled
        try:
            launch.kernel.device.synchronize()
        except CudaError as error:
            cause = str(error).split(";")[0].replace("cuCtxSynchronize failed", "failed")
            message = f"kernel {name} (grid {launch.grid}, block {launch.block}) {cause}"
            raise CudaError(message, error.call, error.result) from None
        for buffer in self._live_slabs():
            if buffer.guard and buffer.device is launch.kernel.device:
                self._check_guards(buffer, name)

    def _check_guards(self, buffer: Slab, kernel: str) -> None:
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
        self._results.append(array.slab)

    def summary(self) -> str:
        gc.collect()
        left = [slab for slab in self._live_slabs() if slab not in self._results]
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
