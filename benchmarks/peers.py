"""The peers, as a careful user would call them. Each function prepares a call.

NPP and CuPy are optional, and get arrays on the device.
"""

import ctypes as c
from functools import cache, partial

import numpy as np
from cuda.pathfinder import DynamicLibNotFoundError, load_nvidia_dynamic_lib

import pyhough

try:
    import cupy
    import cupyx.scipy.ndimage as cupy_ndimage
except ImportError:
    cupy = None


class Pair(c.Structure):
    _fields_ = (("x", c.c_int), ("y", c.c_int))


class Rectangle(c.Structure):
    _fields_ = (("corner", Pair), ("size", Pair))


class Polar(c.Structure):
    _fields_ = (("rho", c.c_float), ("theta", c.c_float))


class StreamContext(c.Structure):
    _fields_ = (
        ("stream", c.c_void_p), ("device", c.c_int), ("multiprocessors", c.c_int),
        ("threads_per_multiprocessor", c.c_int), ("threads_per_block", c.c_int),
        ("shared_per_block", c.c_size_t), ("major", c.c_int), ("minor", c.c_int),
        ("flags", c.c_uint), ("reserved", c.c_int),
    )  # fmt: skip


def keeping(function, *arguments, output="dst", **options):
    """Have a function of OpenCV's write into the same array each time."""
    call = partial(function, *arguments, **options)
    return partial(call, **{output: call()})


@cache
def _library(name):
    try:
        return c.CDLL(load_nvidia_dynamic_lib(name).abs_path)
    except DynamicLibNotFoundError:
        return None


def has_npp():
    return _library("nppif") is not None


def _npp(library, name, *arguments):
    """Return a prepared call. It holds the arrays, which go in as their pointers."""
    gpu, function = pyhough.Device(), getattr(_library(library), name)
    plain = [c.c_void_p(a.pointer) if isinstance(a, pyhough.DeviceArray) else a for a in arguments]
    if name.endswith("_Ctx"):
        sizes = gpu.multiprocessors, gpu.threads_per_multiprocessor, 1024, 48 * 1024
        plain.append(StreamContext(None, gpu.index, *sizes, *gpu.capability, 0, 0))

    def call(_held=arguments):
        if (status := function(*plain)) < 0:
            raise RuntimeError(f"{name} returned {status}")

    return call


def _workspace(library, name, *arguments):
    size = c.c_size_t()
    _npp(library, name, *arguments, c.byref(size))()
    return pyhough.DeviceArray(size.value)


def _size(image):
    return Pair(image.shape[1], image.shape[0])


def npp_gray(rgb):
    out = pyhough.DeviceArray(rgb.shape[:2])
    arguments = rgb, rgb.strides[0], out, out.strides[0], _size(rgb)
    return _npp("nppicc", "nppiRGBToGray_8u_C3C1R_Ctx", *arguments)


def npp_sobel(gray):
    out = pyhough.DeviceArray(gray.shape, np.int16)
    mask_3x3 = 200
    l2 = 2
    replicate = 2
    return _npp(
        "nppif", "nppiGradientVectorSobelBorder_8u16s_C1R_Ctx", gray, gray.strides[0], _size(gray),
        Pair(0, 0), None, 0, None, 0, out, out.strides[0], None, 0, _size(gray), mask_3x3, l2,
        replicate,
    )  # fmt: skip


def npp_canny(gray):
    space = _workspace("nppif", "nppiFilterCannyBorderGetBufferSize", _size(gray))
    out = pyhough.DeviceArray(gray.shape)
    sobel = 0
    mask_3x3 = 200
    l1 = 1
    replicate = 2
    return _npp(
        "nppif", "nppiFilterCannyBorder_8u_C1R_Ctx", gray, gray.strides[0], _size(gray), Pair(0, 0),
        out, out.strides[0], _size(gray), sobel, mask_3x3, c.c_short(50), c.c_short(150), l1,
        replicate, space,
    )  # fmt: skip


def npp_count(mask):
    space = _workspace("nppist", "nppiCountInRangeGetBufferHostSize_8u_C1R_Ctx", _size(mask))
    arguments = mask, mask.strides[0], _size(mask), pyhough.DeviceArray(1, np.int32), 1, 255, space
    return _npp("nppist", "nppiCountInRange_8u_C1R_Ctx", *arguments)


def npp_distance(mask):
    space = _workspace("nppif", "nppiDistanceTransformPBAGetBufferSize", _size(mask))
    out = pyhough.DeviceArray(mask.shape, np.float32)
    return _npp(
        "nppif", "nppiDistanceTransformPBA_8u32f_C1R_Ctx", mask, mask.strides[0], 1, 255,
        None, 0, None, 0, None, 0, out, out.strides[0], _size(mask), space,
    )  # fmt: skip


def npp_hough(mask, threshold):
    steps, most = Polar(1, 1), 4096  # its angle is in degrees
    space = _workspace("nppif", "nppiFilterHoughLineGetBufferSize", _size(mask), steps, most)
    lines = pyhough.DeviceArray((most, 2), np.float32)
    count = pyhough.DeviceArray(1, np.int32)
    launch = _npp(
        "nppif", "nppiFilterHoughLine_8u32f_C1R_Ctx", mask, mask.strides[0], _size(mask), steps,
        threshold, lines, most, count, space,
    )  # fmt: skip
    return lambda: (launch(), lines[: count.numpy()[0]].numpy())


def npp_warp(matrix, gray):
    out, whole, cubic = pyhough.DeviceArray(gray.shape), Rectangle(Pair(0, 0), _size(gray)), 4
    return _npp(
        "nppig", "nppiWarpAffine_8u_C1R_Ctx", gray, _size(gray), gray.strides[0], whole,
        out, out.strides[0], whole, (c.c_double * 6)(*matrix.ravel()), cubic,
    )  # fmt: skip


def npp_remap(views, maps):
    calls, linear = [], 2
    for rgb, pair in zip(views, maps, strict=True):
        xs, ys = map(pyhough.DeviceArray.from_host, pair)
        source = rgb, _size(rgb), rgb.strides[0], Rectangle(Pair(0, 0), _size(rgb))
        target = pyhough.DeviceArray(rgb.shape), rgb.strides[0], _size(rgb)
        places = xs, xs.strides[0], ys, ys.strides[0]
        calls.append(_npp("nppig", "nppiRemap_8u_C3R_Ctx", *source, *places, *target, linear))
    return lambda: [call() for call in calls]


def cupy_gray(rgb):
    convert = cupy.ElementwiseKernel(
        "uint8 r, uint8 g, uint8 b",
        "uint8 y",
        "y = (9798 * r + 19235 * g + 3735 * b + 16384) >> 15",
    )
    rgb, out = cupy.asarray(rgb), cupy.empty(rgb.shape[:2], np.uint8)
    return lambda: convert(rgb[..., 0], rgb[..., 1], rgb[..., 2], out)


def cupy_sobel(gray):
    fused = cupy.ElementwiseKernel(
        "raw uint8 image, int32 width, int32 height",
        "uint8 out",
        """
        const int y = int(i) / width, x = int(i) % width;
        auto at = [&](int right, int down) -> int {
            const int row = min(max(y + down, 0), height - 1);
            return image[row * width + min(max(x + right, 0), width - 1)];
        };
        const int falling = at(1, 1) - at(-1, -1), rising = at(1, -1) - at(-1, 1);
        const int gx = falling + rising + 2 * (at(1, 0) - at(-1, 0));
        const int gy = falling - rising + 2 * (at(0, 1) - at(0, -1));
        out = min(int(sqrtf(gx * gx + gy * gy) / 4 + 0.5f), 255);
        """,
    )
    image, out = cupy.asarray(gray), cupy.empty(gray.shape, np.uint8)
    return partial(fused, image, gray.shape[1], gray.shape[0], out)


def cupy_count(mask):
    mask = cupy.asarray(mask)
    return lambda: cupy.count_nonzero(mask)


def cupy_distance(mask):
    background = cupy.asarray(mask) == 0
    return lambda: cupy_ndimage.distance_transform_edt(background, float64_distances=False)


def cupy_count_each(stack):
    stack = cupy.asarray(stack)
    return lambda: cupy.count_nonzero(stack, (1, 2)).get()


def cupy_add_one(image):
    image, synchronize = cupy.asarray(image), cupy.cuda.Device().synchronize
    return lambda: (image + 1, synchronize())
