"""The C library through ctypes, with its types read from its header."""

import ctypes as c
import importlib
import re
from contextlib import contextmanager
from functools import cache

import numpy as np

import pyhough
from tests.conftest import STANDIN
from tests.helpers import ROOT

HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "c/pyhough.h").read_text(), flags=re.S)
TYPES = {"int": c.c_int, "bool": c.c_bool, "double": c.c_double, "size_t": c.c_size_t}
TYPES |= {"CUdeviceptr": c.c_uint64, "CUstream": c.c_void_p}


def _declared(text):
    """Return the name and the type of each thing in a declaration. An enum is an int."""
    kind, names = text.replace("const ", "").split(maxsplit=1)
    base = c.c_void_p if "*" in kind else TYPES.get(kind, c.c_int)
    found = re.findall(r"(\w+)(?:\[(\d+)\])?", names)
    return [(name, base * int(length) if length else base) for name, length in found]


for _body, _name in re.findall(r"typedef struct \{(.*?)\} (\w+);", HEADER, re.S):
    _fields = [field for each in _body.split(";")[:-1] for field in _declared(each)]
    TYPES[_name] = type(_name, (c.Structure,), {"_fields_": _fields})
Image, Output = TYPES["PyhoughImage"], TYPES["PyhoughOutput"]


@cache
def library():
    is_sanitized = STANDIN and "sanitized" in str(STANDIN._name)
    loaded = c.CDLL(ROOT / f"build/c{'-sanitized' if is_sanitized else ''}/libpyhough.so")
    for name, parameters in re.findall(r"(pyhough_\w+)\((.*?)\);", HEADER, re.S):
        kinds = [_declared(each)[0][1] for each in parameters.split(",")]
        getattr(loaded, name).argtypes = [
            c.c_void_p if issubclass(k, c.Array) else k for k in kinds
        ]
    loaded.pyhough_message.restype = c.c_char_p
    return loaded


class Refusal(Exception):
    """Its arguments are the status and the message."""


class Workspace:
    def __init__(self, gpu=0, stream=None):
        self.handle = c.c_void_p()
        self.status = library().pyhough_open(c.byref(self.handle), gpu, stream)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        library().pyhough_close(self.handle)

    def call(self, name, *arguments):
        """A dict stands for the function's settings."""
        function = getattr(library(), f"pyhough_{name}")
        pairs = zip(function.argtypes[1:], arguments, strict=True)
        given = [kind(**each) if isinstance(each, dict) else each for kind, each in pairs]
        if status := function(self.handle, *given):
            raise Refusal(status, library().pyhough_message(self.handle).decode())

    def records(self, name, picture, settings, dtype):
        first, count = c.c_void_p(), c.c_size_t()
        self.call(name, image(picture), settings, c.byref(first), c.byref(count))
        return np.frombuffer(c.string_at(first, count.value * dtype.itemsize), dtype)

    def number(self, name, kind, *arguments):
        self.call(name, *arguments, c.byref(result := kind()))
        return result.value


def output(array, row_axis=0):
    if isinstance(array, np.ndarray):
        return Output(host=array.ctypes.data, pitch=array.strides[row_axis])
    return Output(device=array.pointer, pitch=array.strides[row_axis])


def image(array):
    place, (height, width, channels) = output(array), (*array.shape, 0)[:3]
    return Image(place.device, place.host, place.pitch, width, height, channels)


@cache
def _parameters(kernel):
    """Return each parameter's name and type, with None for a pointer."""
    for path in ROOT.glob("cuda/lib*.cu"):
        module = importlib.import_module(f"pyhough.kernels.{path.stem}")
        if export := module.EXPORTS.get(kernel):
            break
    snake = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
    hints = getattr(module, snake.sub("_", kernel).lower()).__annotations__
    found = []
    for name, code in zip(export.names.split(), export.codes.split(), strict=True):
        if code.endswith("s"):
            code = getattr(
                module, snake.sub("_", hints[snake.sub("_", name).lower()].__name__).upper()
            )
        found.append((name, None if code == "P" else np.dtype(code)))
    return found


def _plain(value, name):
    """A batch's stride means nothing for one image."""
    if value.dtype.names:
        return {field: _plain(value[field], field) for field in value.dtype.names}
    return 0 if re.fullmatch("stride_?(image|array)", name, re.I) else value.item()


@contextmanager
def launches():
    """List the launches that the stand-in runs. Addresses are numbered as they first appear."""
    seen, addresses = [], {0: None}

    @c.CFUNCTYPE(None, c.c_char_p, c.POINTER(c.c_uint), c.POINTER(c.c_void_p))
    def watch(kernel, shape, arguments):
        values = {}
        for number, (name, dtype) in enumerate(_parameters(kernel.decode())):
            content = c.string_at(arguments[number], 8 if dtype is None else dtype.itemsize)
            if dtype is None:
                values[name] = addresses.setdefault(
                    int.from_bytes(content, "little"), len(addresses)
                )
            else:
                values[name] = _plain(np.frombuffer(content, dtype)[0], name)
        seen.append((kernel.decode(), shape[:7], values))
        if kernel == b"poolMargins":  # A stereo survey ends here, and its buffers may serve again.
            addresses.clear()
            addresses[0] = None

    pyhough.Device().synchronize()
    if STANDIN:
        STANDIN.standinWatch(watch)
    try:
        yield seen
        pyhough.Device().synchronize()
    finally:
        if STANDIN:
            STANDIN.standinWatch(None)
