"""The names that `import pyhough` offers."""

from pyhough import debug
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device, devices
from pyhough.arrays.host import pinned_empty
from pyhough.arrays.ordering import on_stream
from pyhough.arrays.streams import Event, Stream
from pyhough.engine.workspace import release_memory, set_cache_limit
from pyhough.errors import CheckError, CompileError, CudaError, Error, InputError, Notice
from pyhough.files.calibration import read_rig
from pyhough.files.reading import read_image, read_pages
from pyhough.files.writing import write_image
from pyhough.jobs.circles.api import draw_circles, find_circles
from pyhough.jobs.count.api import count_nonzero
from pyhough.jobs.depth.api import depth, point_cloud
from pyhough.jobs.distance.api import distance_transform
from pyhough.jobs.edges.api import edges, gray, sobel, sobel_gradients
from pyhough.jobs.edges.api_canny import canny
from pyhough.jobs.find_lines import draw_lines, find_lines, skew
from pyhough.jobs.hough.api import hough_accumulator, hough_lines
from pyhough.jobs.pages.api import deskew, page_skew
from pyhough.jobs.rig import Rig
from pyhough.jobs.segments.api import find_segments
from pyhough.jobs.stereo.api import stereo
from pyhough.runner.arguments import RawPointer
from pyhough.runner.kernel import Kernel
from pyhough.runner.module import Module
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
    "Rig",
    "Stream",
    "__version__",
    "canny",
    "count_nonzero",
    "debug",
    "depth",
    "deskew",
    "devices",
    "distance_transform",
    "draw_circles",
    "draw_lines",
    "edges",
    "find_circles",
    "find_lines",
    "find_segments",
    "gray",
    "hough_accumulator",
    "hough_lines",
    "on_stream",
    "page_skew",
    "pinned_empty",
    "point_cloud",
    "read_image",
    "read_pages",
    "read_rig",
    "release_memory",
    "set_cache_limit",
    "skew",
    "sobel",
    "sobel_gradients",
    "stereo",
    "write_image",
]
