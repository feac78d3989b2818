"""Starting the driver, and one GPU: its attributes and its primary context."""

import os
from functools import cache
from typing import Any, Self

from pyhough.driver import requirements
from pyhough.driver.calls import NOT_FOUND, call, call_quietly, cu, failure
from pyhough.errors import CudaError, InputError, NoGpuError
from pyhough.observe import observers

_NOT_INITIALIZED, _STUB_LIBRARY, INSUFFICIENT_DRIVER, _NO_DEVICE = 3, 34, 35, 100

_started = _forked = False


def _note_fork() -> None:
    global _forked
    _forked = _started


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_note_fork)


def forked() -> bool:
    """Say whether this process inherited a started driver, which it must not touch."""
    return _forked


def _fork_error() -> CudaError:
    return CudaError(
        "CUDA does not survive fork, and the parent process has used it; "
        "start workers with multiprocessing's 'spawn' method",
        "cuInit",
        _NOT_INITIALIZED,
    )


@cache
def gpu_count() -> int:
    """Start the driver and count the GPUs. Raises NoGpuError if there is none."""
    global _started
    if problem := requirements.installation_problem():
        raise NoGpuError(problem, "cuInit", _NOT_INITIALIZED)
    try:
        call(cu.cuInit, 0)
    except CudaError as error:
        if error.result == NOT_FOUND:
            message = "no NVIDIA driver was found (libcuda.so.1)"
            raise NoGpuError(message, "cuInit", _NOT_INITIALIZED) from None
        if error.result in (_STUB_LIBRARY, _NO_DEVICE):
            raise NoGpuError(f"no GPU was found ({error})", error.call, error.result) from None
        if error.result == _NOT_INITIALIZED:  # Another library started it before a fork.
            raise _fork_error() from None
        raise
    _started = True
    if count := call(cu.cuDeviceGetCount):
        return count
    raise NoGpuError("no GPU was found", "cuDeviceGetCount", _NO_DEVICE)


def _name(index: int) -> str:
    return call(cu.cuDeviceGetName, 256, call(cu.cuDeviceGet, index)).split(b"\0")[0].decode()


class Gpu:
    """`with gpu:` makes its primary context current, and restores the caller's afterwards.

    CuPy and PyTorch use the same context, so it is retained for good, and never reset.
    """

    def _open(self, index: int) -> None:
        if _forked:
            raise _fork_error()
        if not 0 <= index < gpu_count():
            present = ", ".join(f"{i} ({_name(i)})" for i in range(gpu_count()))
            raise InputError(f"there is no GPU {index}; this machine has {present}")
        self.index = index
        self.name = _name(index)
        self._handle = call(cu.cuDeviceGet, index)
        self.memory: int = call(cu.cuDeviceTotalMem, self._handle)
        self.capability = (
            self.attribute("COMPUTE_CAPABILITY_MAJOR"),
            self.attribute("COMPUTE_CAPABILITY_MINOR"),
        )
        self.architecture = "sm_{}{}".format(*self.capability)
        self.multiprocessors = self.attribute("MULTIPROCESSOR_COUNT")
        self.threads_per_multiprocessor = self.attribute("MAX_THREADS_PER_MULTIPROCESSOR")
        self.shared_per_block = self.attribute("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN")
        self.problem = requirements.gpu_problem(self.capability)
        """Why pyhough cannot use this GPU, and what to do; None if it can."""
        self._refusal = "cuCtxPushCurrent", INSUFFICIENT_DRIVER
        try:
            if not self.problem:
                self.context = call(cu.cuDevicePrimaryCtxRetain, self._handle)
        except CudaError as error:
            self.problem = f"another process may hold it or its memory ({error}); pick another GPU"
            self._refusal = error.call, error.result

    def attribute(self, name: str) -> int:
        """Return CU_DEVICE_ATTRIBUTE_<name>, such as "WARP_SIZE"."""
        which = getattr(cu.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}", None)
        if which is None:
            raise InputError(f"the driver has no device attribute {name!r}")
        return call(cu.cuDeviceGetAttribute, which, self._handle)

    def synchronize(self) -> None:
        """Wait for all work on this GPU."""
        with self:
            call(cu.cuCtxSynchronize)

    def __enter__(self) -> Self:
        if _forked:
            raise _fork_error()
        if self.problem:
            raise CudaError(f"GPU {self.index} is unusable: {self.problem}", *self._refusal)
        if observers():
            call(cu.cuCtxPushCurrent, self.context)
        elif status := cu.cuCtxPushCurrent(self.context)[0]:
            raise failure("cuCtxPushCurrent", status)
        return self

    def __exit__(self, failed: object, _error: object, _traceback: object) -> None:
        if failed or observers():
            (call_quietly if failed else call)(cu.cuCtxPopCurrent)
        elif status := cu.cuCtxPopCurrent()[0]:
            raise failure("cuCtxPopCurrent", status)


def _call_in(context: Any, function: Any) -> Any:
    call(cu.cuCtxPushCurrent, context)
    try:
        return call(function)
    finally:
        call_quietly(cu.cuCtxPopCurrent)


def gpu_of_context(context: Any) -> int:
    return int(_call_in(context, cu.cuCtxGetDevice))


def synchronize_context(context: Any) -> None:
    _call_in(context, cu.cuCtxSynchronize)
