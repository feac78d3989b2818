"""Conversions for arrays that the tuned kernels cannot take as they are.

Every image here is a stack, (n, h, w) or (n, h, w, channels).
"""

from typing import TypedDict

import numpy as np

from pyhough.core.grids import MOST_GRID_ROWS, blocks
from pyhough.driver.array import DeviceArray
from pyhough.kernels import libconvert
from pyhough.kernels.common import WARP
from pyhough.runtime.queue import Queue

_THREADS = 256
_PACKED_ROWS = (((1,), ()), ((3, 1), (3,)))  # the strides and the channels of gray and of RGB


class _Source(TypedDict):
    source: DeviceArray
    stride_image: int
    stride_y: int
    stride_x: int
    stride_channel: int
    channels: int
    kind: int
    size: int
    width: int


def _source(images: DeviceArray) -> _Source:
    has_channels = images.ndim == 4
    return _Source(
        source=images,
        stride_image=images.strides[0],
        stride_y=images.strides[1],
        stride_x=images.strides[2],
        stride_channel=images.strides[3] if has_channels else 0,
        channels=images.shape[3] if has_channels else 1,
        kind=ord(images.dtype.kind),
        size=images.dtype.itemsize,
        width=images.shape[2],
    )


def _launch_shape(images: DeviceArray) -> tuple[tuple[int, int, int], int]:
    count, height, width = images.shape[:3]
    threads = min(_THREADS, WARP * blocks(width, WARP))
    return (
        blocks(width, threads),
        min(height, MOST_GRID_ROWS),
        min(count, MOST_GRID_ROWS),
    ), threads


def to_pixels(queue: Queue, images: DeviceArray, pixels: DeviceArray) -> None:
    libconvert.to_pixels(queue, *_launch_shape(images), **_source(images), pixels=pixels)


def as_pixels(queue: Queue, images: DeviceArray) -> DeviceArray:
    """8-bit gray or RGB with packed rows, at any pitch."""
    if images.dtype.char == "B" and (images.strides[2:], images.shape[3:]) in _PACKED_ROWS:
        return images
    shape = images.shape if images.ndim == 3 else (*images.shape[:3], 3)
    pixels = queue.scratch("image_8bit", shape, np.uint8)
    to_pixels(queue, images, pixels)
    return pixels


def as_mask(queue: Queue, masks: DeviceArray) -> DeviceArray:
    """One byte a pixel with packed rows, at any pitch."""
    if masks.dtype.itemsize == 1 and masks.strides[2:] == (1,):
        return masks
    packed = queue.scratch("mask_8bit", masks.shape[:3], np.uint8)
    libconvert.to_mask(queue, *_launch_shape(masks), **_source(masks), mask=packed)
    return packed


def scatter(queue: Queue, packed: DeviceArray, target: DeviceArray) -> None:
    """Copy into a strided array of two to four dimensions."""
    if packed.ndim == 2:
        scatter(queue, packed[None], target[None])
    elif packed.ndim == 4:
        for plane in range(packed.shape[1]):
            scatter(queue, packed[:, plane], target[:, plane])
    else:
        planes, height, width = packed.shape
        libconvert.scatter(
            queue,
            *_launch_shape(packed),
            packed=packed,
            plane_bytes=packed.strides[0],
            size=packed.dtype.itemsize,
            target=target,
            stride_plane=target.strides[0],
            stride_y=target.strides[1],
            stride_x=target.strides[2],
            width=width,
            height=height,
            planes=planes,
        )
