"""Everything that pyhough raises or warns about."""

_STICKY = 214, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911


class Error(Exception):
    """The base of every pyhough error."""


class InputError(Error, ValueError):
    """A bad argument or file."""


class UsageError(Error):
    """A command cannot be carried out as typed. Its exit status is 2."""


class ExportError(InputError, BufferError):
    """A DeviceArray cannot go to another library as it is."""


class OutOfMemoryError(Error, MemoryError):
    """The host has too little memory for the job."""


class CheckError(Error):
    """`debug.check` found a fault."""


class CudaError(Error):
    """A driver call failed. `call` is its name and `result` its CUresult, as an int."""

    def __init__(self, message: str, call: str = "", result: int = 0) -> None:
        super().__init__(message)
        self.call = call
        self.result = result

    @property
    def sticky(self) -> bool:
        """Whether this error leaves the GPU unusable until the process ends."""
        return self.result in _STICKY


class CompileError(InputError):
    """nvcc refused a source file, or the driver PTX. The message has their errors as written."""


class BadModuleError(InputError):
    """A file of kernels is truncated, damaged or of another kind."""


class NoGpuError(CudaError):
    """This machine has no NVIDIA driver or no GPU, or this installation no kernels."""


class Notice(UserWarning):
    """The call worked, though perhaps not in the way that its caller expects."""
