"""Every driver call passes through `call`, which checks it and shows it to the observers."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from cuda.bindings import driver as cu

from pyhough.errors import CudaError
from pyhough.observe import Call, announce, observers

__all__ = ["call", "call_quietly", "cu"]

INVALID_VALUE = 1
OUT_OF_MEMORY = 2
NOT_FOUND = 500


def call(function: Callable[..., Any], *arguments: Any, subject: object = None) -> Any:
    """Call the driver, and return what C would get through pointers: a value, or a tuple."""
    if observers():
        record = Call(function.__name__, arguments, subject)
        announce("before_call", record)
        answer = function(*arguments)
        record.status, record.results = answer[0].name, answer[1:]
        announce("after_call", record)
    else:
        answer = function(*arguments)
    if answer[0]:
        raise _failure(function.__name__, answer[0])
    return answer[1] if len(answer) == 2 else answer[1:]


def call_quietly(function: Callable[..., Any], *arguments: Any, subject: object = None) -> None:
    """For clean-up, whose failure must not hide the error that led to it."""
    with suppress(CudaError):
        call(function, *arguments, subject=subject)


def _failure(name: str, status: Any) -> CudaError:
    message = f"{name} failed with {status.name} ({int(status)})"
    if CudaError(message, name, int(status)).sticky:
        message += (
            "; an earlier launch may be the cause (--check names it), "
            "and this process cannot use the GPU again"
        )
    return CudaError(message, name, int(status))
