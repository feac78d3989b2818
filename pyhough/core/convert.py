"""Conversions for arrays that the tuned kernels cannot take as they are."""

from typing import TypedDict

import numpy as np

from pyhough.core.grids import MOST_GRID_ROWS, blocks
from pyhough.driver.array import DeviceArray
from pyhough.kernels import libconvert
from pyhough.runtime.queue import Queue

_THREADS = 256
_PACKED_ROWS = (((1,), ()), ((3, 1), (3,)))  # the strides and the channels of gray and of RGB


class _Source(TypedDict):
    source: DeviceArray
    stride_y: int
    stride_x: int
    stride_channel: int
    channels: int
    kind: int
    size: int
    width: int


def _source(image: DeviceArray) -> _Source:
    has_channels = image.ndim == 3
    return _Source(
        source=image,
        stride_y=image.strides[0],
        stride_x=image.strides[1],
        stride_channel=image.strides[2] if has_channels else 0,
        channels=image.shape[2] if has_channels else 1,
        kind=ord(image.dtype.kind),
        size=image.dtype.itemsize,
        width=image.shape[1],
    )


def _grid(image: DeviceArray) -> tuple[int, int]:
    return blocks(image.shape[1], _THREADS), image.shape[0]


def to_pixels(queue: Queue, image: DeviceArray, pixels: DeviceArray) -> None:
    libconvert.to_pixels(queue, _grid(image), _THREADS, **_source(image), pixels=pixels)


def as_pixels(queue: Queue, image: DeviceArray) -> DeviceArray:
    """8-bit gray or RGB with packed rows, at any pitch."""
    if image.dtype.char == "B" and (image.strides[1:], image.shape[2:]) in _PACKED_ROWS:
        return image
    shape = image.shape if image.ndim == 2 else (*image.shape[:2], 3)
    pixels = queue.scratch("image_8bit", shape, np.uint8)
    to_pixels(queue, image, pixels)
    return pixels


def as_mask(queue: Queue, mask: DeviceArray) -> DeviceArray:
    """One byte a pixel with packed rows, at any pitch."""
    if mask.dtype.itemsize == 1 and mask.strides[1:] == (1,):
        return mask
    packed = queue.scratch("mask_8bit", mask.shape[:2], np.uint8)
    libconvert.to_mask(queue, _grid(mask), _THREADS, **_source(mask), mask=packed)
    return packed


def scatter(queue: Queue, packed: DeviceArray, target: DeviceArray) -> None:
    """Copy into a strided array of two or three dimensions."""
    if packed.ndim == 3:
        for plane in range(packed.shape[0]):
            scatter(queue, packed[plane], target[plane])
        return
    height, width = packed.shape
    grid = blocks(width, _THREADS), min(height, MOST_GRID_ROWS)
    libconvert.scatter(
        queue,
        grid,
        _THREADS,
        packed=packed,
        size=packed.dtype.itemsize,
        target=target,
        stride_y=target.strides[0],
        stride_x=target.strides[1],
        width=width,
        height=height,
    )
