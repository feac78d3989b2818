"""Starting the driver, and one GPU: its attributes, primary context and allocator."""

import operator
import os
import threading
from functools import cache
from typing import Any, ClassVar, Self

from pyhough.driver import requirements
from pyhough.driver.calls import NOT_FOUND, call, call_quietly, cu, failure
from pyhough.driver.memory import Allocator
from pyhough.errors import CudaError, InputError, NoGpuError
from pyhough.observe import observers

_NOT_INITIALIZED, _STUB_LIBRARY, INSUFFICIENT_DRIVER, _NO_DEVICE = 3, 34, 35, 100

_started_in: int | None = None
_forked = False


def _note_fork() -> None:
    global _forked
    _forked = _started_in is not None


if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_note_fork)


def forked() -> bool:
    """Whether this process inherited a started driver, which it must not touch."""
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
    global _started_in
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
        if error.result == _NOT_INITIALIZED:  # another library started it before a fork
            raise _fork_error() from None
        raise
    _started_in = os.getpid()
    if count := call(cu.cuDeviceGetCount):
        return count
    raise NoGpuError("no GPU was found", "cuDeviceGetCount", _NO_DEVICE)


def _name(index: int) -> str:
    return call(cu.cuDeviceGetName, 256, call(cu.cuDeviceGet, index)).split(b"\0")[0].decode()


class Device:
    """A GPU. `Device(0)` is always the same object, and any thread may use it.

    `with device:` makes its primary context current, which CuPy and PyTorch share, and restores
    the caller's afterwards.
    """

    _opened: ClassVar[dict[int, Any]] = {}
    _lock = threading.Lock()

    def __new__(cls, index: int = 0) -> Self:
        if type(index) is int and index in cls._opened:
            return cls._opened[index]
        try:
            index = operator.index(index)
        except TypeError:
            raise InputError(f"a GPU index is an integer, not {index!r}") from None
        if index not in cls._opened:
            if _forked:
                raise _fork_error()
            with cls._lock:
                if index not in cls._opened:
                    device = super().__new__(cls)
                    device._open(index)
                    cls._opened[index] = device
        return cls._opened[index]

    def _open(self, index: int) -> None:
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
        if self.problem:
            return
        self.pins_read_only = bool(self.attribute("READ_ONLY_HOST_REGISTER_SUPPORTED"))
        self.context = call(cu.cuDevicePrimaryCtxRetain, self._handle)
        with self:
            self.allocator = Allocator(self)

    def attribute(self, name: str) -> int:
        """CU_DEVICE_ATTRIBUTE_<name>, such as "WARP_SIZE"."""
        which = getattr(cu.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}", None)
        if which is None:
            raise InputError(f"the driver has no device attribute {name!r}")
        return call(cu.cuDeviceGetAttribute, which, self._handle)

    def resident_blocks(self, threads: int) -> int:
        """How many light blocks of this size fill the GPU."""
        return self.multiprocessors * (self.threads_per_multiprocessor // threads)

    def memory_held(self) -> int:
        """Bytes in pyhough's live arrays and scratch buffers."""
        return 0 if self.problem else self.allocator.held_bytes()

    def memory_free(self) -> int:
        """Bytes that new arrays could take."""
        with self:
            return self.allocator.free_bytes()

    def synchronize(self) -> None:
        """Wait for all work on this GPU."""
        with self:
            call(cu.cuCtxSynchronize)

    def __enter__(self) -> Self:
        if _forked:
            raise _fork_error()
        if self.problem:
            message = f"GPU {self.index} is unusable: {self.problem}"
            raise CudaError(message, "cuCtxPushCurrent", INSUFFICIENT_DRIVER)
        if observers():
            call(cu.cuCtxPushCurrent, self.context)
        elif status := cu.cuCtxPushCurrent(self.context)[0]:
            raise failure("cuCtxPushCurrent", status)
        return self

    def __exit__(self, failed: object, _error: object = None, _traceback: object = None) -> None:
        if failed or observers():
            (call_quietly if failed else call)(cu.cuCtxPopCurrent)
        elif status := cu.cuCtxPopCurrent()[0]:
            raise failure("cuCtxPopCurrent", status)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Device, (self.index,)

    def __repr__(self) -> str:
        return f"<Device {self.index}: {self.name}>"


def opened() -> list[Device]:
    """The GPUs that this process has used."""
    return [] if _forked else [gpu for gpu in list(Device._opened.values()) if not gpu.problem]


def as_device(device: Device | int) -> Device:
    return device if isinstance(device, Device) else Device(device)


def devices() -> list[Device]:
    """Every GPU of this machine; an empty list if it has none."""
    try:
        return [Device(index) for index in range(gpu_count())]
    except NoGpuError:
        return []
