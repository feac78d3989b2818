"""Each driver call, as a C programmer would write it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from pyhough.arrays.allocator import Slab
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.copies import Copy
from pyhough.arrays.strided import Strided
from pyhough.debug import c_syntax
from pyhough.driver.launch import Launch
from pyhough.driver.module import Function, ModuleHandle
from pyhough.driver.streams import LEGACY
from pyhough.observe import Call, Observer, watch

_HANDLES = {
    "CUcontext": "context", "CUdevice": "device", "CUevent": "event", "CUfunction": "function",
    "CUmemoryPool": "pool", "CUmemPoolProps": "&properties", "CUmodule": "module",
    "CUstream": "stream", "cuuint64_t": "&value", "CUDA_RESOURCE_DESC": "&resource",
    "CUDA_TEXTURE_DESC": "&reading", "CUtexObject": "texture", "CUmemAllocationProp": "&properties",
    "CUmemAccessDesc": "access", "CUmemGenericAllocationHandle": "memory", "NoneType": "NULL",
}  # fmt: skip
_STREAM_AT = {
    "cuEventRecord": 1, "cuMemAllocFromPoolAsync": 2, "cuMemcpyDtoHAsync": 3, "cuMemFreeAsync": 1,
    "cuMemcpyHtoDAsync": 3, "cuMemsetD8Async": 3, "cuStreamSynchronize": 0, "cuStreamWaitEvent": 0,
    "cuStreamGetCtx": 0, "cuStreamGetId": 0,
}  # fmt: skip
_RESULTS = {
    "cuDeviceGetCount": ("count",), "cuDeviceGetName": ("name",), "cuDeviceTotalMem": ("bytes",),
    "cuDriverGetVersion": ("version",), "cuFuncGetParamInfo": ("offset", "size"),
    "cuMemAddressReserve": ("address",),
    "cuMemGetInfo": ("free", "total"), "cuModuleGetGlobal": ("address", "bytes"),
}  # fmt: skip
_RESULTS_LAST = (
    "cuFuncGetParamInfo",
    "cuMemPoolGetAttribute",
    "cuStreamGetCtx",
    "cuStreamGetId",
)


def _stream(handle: Any) -> str:
    return "CU_STREAM_LEGACY" if int(handle) == LEGACY else "stream"


def _address(array: Strided) -> str:
    start = array.slab.pointer if array.slab else array.pointer
    return c_syntax.offset_from("d_" + c_syntax.identifier(array.name), array.pointer - start)


def _name_of(subject: object) -> str | None:
    if isinstance(subject, Slab):
        return "d_" + c_syntax.identifier(subject.name)
    if isinstance(subject, ModuleHandle):
        return c_syntax.identifier(subject.path.stem)
    return c_syntax.identifier(subject.demangled) if isinstance(subject, Function) else None


def _value(value: Any) -> str:
    if isinstance(value, list):
        return f"{{{', '.join(map(_value, value))}}}"
    if isinstance(value, bytes):
        return c_syntax.string(value.split(b"\0")[0])
    return _HANDLES.get(type(value).__name__) or getattr(value, "name", None) or str(value)


def _arguments(call: Call) -> list[str]:
    subject, texts = call.subject, [_value(argument) for argument in call.arguments]
    if isinstance(subject, Launch):
        params = ", ".join(c_syntax.launch_arguments(subject, _address))
        kernel = c_syntax.identifier(subject.kernel.demangled)
        shape, stream = c_syntax.launch_shape(subject.shape), _stream(subject.stream)
        start = [kernel, shape, stream]
        if call.name == "cuLaunchKernelEx":
            start = [f"config({shape}, {stream})", kernel]
        return [*start, f"(void*[]){{{params}}}", "NULL"]
    if call.name in _STREAM_AT:
        texts[_STREAM_AT[call.name]] = _stream(call.arguments[_STREAM_AT[call.name]])
    if isinstance(subject, Copy):
        ends = [_address(subject.array), "h_" + c_syntax.identifier(subject.array.name)]
        texts[:2] = ends if "HtoD" in call.name else ends[::-1]
    elif isinstance(subject, DeviceArray):
        texts[0] = _address(subject)
    elif isinstance(subject, Function):
        texts[0] = str(_name_of(subject.module))
    elif not call.results:
        texts[:1] = [name] if (name := _name_of(subject)) else texts[:1]
    return texts


def statement(call: Call) -> str:
    names = _RESULTS.get(call.name) or [
        _name_of(call.subject) or _HANDLES.get(type(result).__name__, "value").lstrip("&")
        for result in call.results
    ]
    pointers, arguments = [f"&{name}" for name in names], _arguments(call)
    ordered = arguments + pointers if call.name in _RESULTS_LAST else pointers + arguments
    outcome = [call.status] + [
        f"{name} = {_value(result)}"
        for name, result in zip(names, call.results, strict=True)
        if type(result) in (int, float, bytes) and call.subject is None
    ]
    return f"{call.name}({', '.join(ordered)});  // {', '.join(outcome)}"


class _Tracer(Observer):
    def __init__(self, file: TextIO) -> None:
        self.file = file

    def after_call(self, call: Call) -> None:
        print(statement(call), file=self.file, flush=True)


@contextmanager
def trace(file: TextIO | None = None) -> Iterator[None]:
    """Print each driver call and its result, to stderr by default."""
    with watch(_Tracer(file or sys.stderr)):
        yield
