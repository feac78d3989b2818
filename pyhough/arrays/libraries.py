"""What pyhough asks of PyTorch and CuPy. It never imports them, and asks only if the caller has."""

import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from pyhough.driver.gpu import Gpu
from pyhough.driver.streams import LEGACY, PER_THREAD
from pyhough.errors import InputError

_LOWEST_ADDRESS = 1 << 16  # Any other handle is a pointer, which the driver follows unchecked.


def stream_handle(stream: Any) -> int:
    """Return the handle of our own, CuPy's, PyTorch's or cuda.core's stream, or of an integer."""
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    elif hasattr(stream, "stream_id") and "torch" in sys.modules:
        handle = _handle_of_torch_stream(stream)
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    is_number = type(handle) is int or type(handle).__name__ == "CUstream"
    number = int(handle) if is_number else -1
    if 0 <= number <= PER_THREAD or _LOWEST_ADDRESS <= number < 2**64:
        return number or LEGACY
    raise InputError(f"stream must be a CUDA stream or its handle, not {stream!r}")


def _handle_of_torch_stream(stream: Any) -> int | None:
    if stream.device.type != "cuda":
        return None
    return (
        sys.modules["torch"]
        .cuda.Stream(
            stream_id=stream.stream_id,
            device_index=stream.device_index,
            device_type=stream.device_type,
        )
        .cuda_stream
    )


def current_stream(library: str, device: Gpu) -> int:
    """Return where "torch" or "cupy" is working now, or the legacy stream if it is not loaded."""
    cuda = getattr(sys.modules.get(library), "cuda", None)
    if cuda is None:
        return LEGACY
    if library == "cupy":
        return cuda.get_current_stream(device.index).ptr or LEGACY
    if not cuda.is_initialized():
        return LEGACY
    return cuda.current_stream(device.index).cuda_stream or LEGACY


def _library_of(kind: type) -> str | None:
    """Return "torch" or "cupy" for the type of one of their arrays."""
    for base in kind.__mro__:
        if (base.__module__, base.__name__) in (("torch", "Tensor"), ("cupy", "ndarray")):
            return base.__module__
    return None


library_of: Callable[[type], str | None] = lru_cache(maxsize=64)(_library_of)


class Borrowed(NamedTuple):
    """The owner of a view of another library's array."""

    array: Any
    library: str | None
    kept: tuple[object, ...] = ()
    """What else keeps the memory and its stream alive."""
    context: int | None = None
    """The context that made the array, if that is not the GPU's primary one."""

    def note_write(self) -> None:
        """Tell autograd, which would otherwise compute gradients from the new values."""
        if self.library == "torch":
            sys.modules["torch"].autograd.graph.increment_version(self.array)

    def note_use_on_legacy_stream(self) -> None:
        """Keep PyTorch from giving a dropped tensor's memory to the stream that allocated it."""
        if self.library == "torch":
            self.array.record_stream(sys.modules["torch"].cuda.default_stream(self.array.device))
