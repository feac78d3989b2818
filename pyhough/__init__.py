"""Hough lines, Sobel, distance transform, countNonZero and stereo through the CUDA driver API.

Every computing function takes `device=`: a GPU index, a Device or "cpu". The default is the GPU
that holds the input, else GPU 0, else the NumPy reference. Host arrays in give NumPy arrays out,
and GPU arrays in give DeviceArrays out. `out=` reuses a buffer, `stream=` picks the stream, and
`batch=True` says that the first axis counts images. `value_range=` says which values of a
picture are black and white.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyhough.public import *  # noqa: F403
else:
    # The names load on first use, so that the command can set itself up before NumPy starts.

    def __getattr__(name):
        if name.isidentifier() and find_spec(f"pyhough.{name}"):
            return import_module(f"pyhough.{name}")
        public = import_module("pyhough.public")
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module 'pyhough' has no attribute {name!r}")
        globals().update({each: getattr(public, each) for each in ("__all__", *public.__all__)})
        return globals()[name]

    def __dir__():
        return sorted({*__getattr__("__all__"), *globals()})
