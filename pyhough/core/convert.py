"""Conversions for arrays that the tuned kernels cannot take as they are."""

import numpy as np

from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.driver.library import Export
from pyhough.runtime.run import Run

_SOURCE = (
    "const u8* source, i64 strideY, i64 strideX, i64 strideChannel, u32 channels, u32 kind, "
    "u32 size"
)
TO_PIXELS = Export("libconvert", "toPixels", f"{_SOURCE}, u8* pixels, u32 width")
TO_MASK = Export("libconvert", "toMask", f"{_SOURCE}, u8* mask, u32 width")
SCATTER = Export(
    "libconvert",
    "scatter",
    "const u8* packed, u32 size, u8* target, i64 strideY, i64 strideX, u32 width, u32 height",
)
_THREADS = 256


def convert(run: Run, export: Export, source: DeviceArray, target: DeviceArray) -> DeviceArray:
    height, width, channels = (*source.shape, 1)[:3]
    strides = (*source.strides, 0)[:3]
    kind, size = ord(source.dtype.kind), source.dtype.itemsize
    grid = blocks(width, _THREADS), height
    run.launch(export, grid, _THREADS, source, *strides, channels, kind, size, target, width)
    return target


def as_pixels(run: Run, image: DeviceArray) -> DeviceArray:
    """8-bit gray or RGB with packed rows, at any pitch."""
    if image.dtype.char == "B" and (image.strides[1:], image.shape[2:]) in _PACKED_ROWS:
        return image
    shape = image.shape if image.ndim == 2 else (*image.shape[:2], 3)
    return convert(run, TO_PIXELS, image, run.scratch("image_8bit", shape, np.uint8))


_PACKED_ROWS = (((1,), ()), ((3, 1), (3,)))


def as_mask(run: Run, mask: DeviceArray) -> DeviceArray:
    """One byte a pixel with packed rows, at any pitch."""
    if mask.dtype.itemsize == 1 and mask.strides[1:] == (1,):
        return mask
    return convert(run, TO_MASK, mask, run.scratch("mask_8bit", mask.shape[:2], np.uint8))


def scatter(run: Run, packed: DeviceArray, target: DeviceArray) -> None:
    """Copy into a strided array of two or three dimensions."""
    if packed.ndim == 3:
        for plane in range(packed.shape[0]):
            scatter(run, packed[plane], target[plane])
        return
    height, width = packed.shape
    grid, size = (blocks(width, _THREADS), min(height, 65535)), packed.dtype.itemsize
    run.launch(SCATTER, grid, _THREADS, packed, size, target, *target.strides, width, height)
