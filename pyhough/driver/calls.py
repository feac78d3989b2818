"""Driver calls pass through `call`, which checks them and shows them to the observers.

The few that every job makes go straight to the driver while there is no observer.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from pyhough.errors import CudaError
from pyhough.observe import Call, announce, observers

try:
    from cuda.bindings import driver as cu
except ModuleNotFoundError:  # There are none for macOS, where the reference runs.
    cu = None

__all__ = ["call", "call_quietly", "cu", "driver_version", "failure"]

INVALID_VALUE = 1
OUT_OF_MEMORY = 2
NOT_FOUND = 500
NOT_READY = 600


def call(function: Callable[..., Any], *arguments: Any, subject: object = None) -> Any:
    """Call the driver, and return what C would get through pointers: a value, or a tuple."""
    try:
        answer = _observed(function, arguments, subject) if observers() else function(*arguments)
    except RuntimeError as error:  # The bindings found no driver, or no such function in it.
        if isinstance(error, RecursionError):
            raise
        message = f"the NVIDIA driver lacks {function.__name__}; update it ({error})"
        raise CudaError(message, function.__name__, NOT_FOUND) from None
    if answer[0]:
        raise failure(function.__name__, answer[0])
    return answer[1] if len(answer) == 2 else answer[1:]


def _observed(function: Callable[..., Any], arguments: tuple[Any, ...], subject: object) -> Any:
    record = Call(function.__name__, arguments, subject)
    announce(lambda observer: observer.before_call(record))
    answer = function(*arguments)
    record.status, record.results = answer[0].name, answer[1:]
    announce(lambda observer: observer.after_call(record))
    return answer


@cache
def driver_version() -> tuple[int, int]:
    """Return the newest CUDA version that the driver supports."""
    version = call(cu.cuDriverGetVersion)
    return version // 1000, version % 1000 // 10


def call_quietly(function: Callable[..., Any], *arguments: Any, subject: object = None) -> None:
    """Make a call that cleans up, whose failure must not hide the error that led to it."""
    with suppress(CudaError):
        call(function, *arguments, subject=subject)


def failure(name: str, status: Any) -> CudaError:
    message = f"{name} failed with {status.name} ({int(status)})"
    if CudaError(message, name, int(status)).sticky:
        message += (
            "; an earlier launch may be the cause (--check names it), "
            "and this process cannot use the GPU again"
        )
    return CudaError(message, name, int(status))
