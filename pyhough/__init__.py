"""Lines, circles, edges, page skew, distances and stereo through the CUDA driver API.

Host arrays in give NumPy arrays out, and GPU arrays of any library give DeviceArrays out. Records,
angles and counts always come to the host. The jobs share these parameters:

batch: the first axis counts images. Arrays come back stacked, counts and angles as one array, and
    records as a list.
device: a GPU index, a Device or "cpu". The default is the GPU that holds the input, else GPU 0,
    else the NumPy reference.
out: a host or GPU array of the result's shape and type, or a tuple for several. It is returned.
stream: the CUDA stream to run on, of any library.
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
