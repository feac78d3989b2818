"""Hough lines, Sobel, distance transform, countNonZero and stereo through the CUDA driver API.

Every computing function takes `device=`: a GPU index, a Device or "cpu". The default is the GPU
that holds the input, else GPU 0, else the NumPy reference. Host arrays in give NumPy arrays out,
and GPU arrays in give DeviceArrays out. `out=` reuses a buffer, `stream=` picks the stream, and
`batch=True` says that the first axis counts images.
"""

from pyhough import debug
from pyhough.core.host_arrays import pinned_empty
from pyhough.driver.array import DeviceArray
from pyhough.driver.device import Device, devices
from pyhough.driver.kernel import Kernel
from pyhough.driver.launch_arguments import RawPointer
from pyhough.driver.module import Module
from pyhough.driver.ordering import on_stream
from pyhough.driver.streams import Event, Stream
from pyhough.errors import CheckError, CompileError, CudaError, Error, InputError, Notice
from pyhough.files.images import read_image, write_image
from pyhough.jobs.count.api import count_nonzero
from pyhough.jobs.distance.api import distance_transform
from pyhough.jobs.filters.api import edges, gray, sobel, sobel_gradients
from pyhough.jobs.hough.api import hough_accumulator, hough_lines
from pyhough.jobs.lines.api import draw_lines, find_lines, skew
from pyhough.jobs.stereo.api import stereo
from pyhough.runtime.workspace import release_memory, set_cache_limit
from pyhough.version import __version__

__all__ = [
    "CheckError",
    "CompileError",
    "CudaError",
    "Device",
    "DeviceArray",
    "Error",
    "Event",
    "InputError",
    "Kernel",
    "Module",
    "Notice",
    "RawPointer",
    "Stream",
    "__version__",
    "count_nonzero",
    "debug",
    "devices",
    "distance_transform",
    "draw_lines",
    "edges",
    "find_lines",
    "gray",
    "hough_accumulator",
    "hough_lines",
    "on_stream",
    "pinned_empty",
    "read_image",
    "release_memory",
    "set_cache_limit",
    "skew",
    "sobel",
    "sobel_gradients",
    "stereo",
    "write_image",
]
