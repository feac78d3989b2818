"""Conversions for arrays that the tuned kernels cannot take as they are.

Every image here is a stack, (n, h, w) or (n, h, w, channels).
"""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.grids import MOST_GRID_ROWS, blocks
from pyhough.engine.queue import Queue
from pyhough.kernels import libconvert
from pyhough.kernels.common import ROWS_AT_ONCE, WARP, ImageLayout, PictureShape
from pyhough.pictures.missing import level_shapes
from pyhough.pictures.ranges import Rule, keeps_its_bytes

_THREADS = 256
_PACKED_ROWS = (((1,), ()), ((3, 1), (3,)))  # These are gray's and RGB's strides and channels.


def layout_of(images: DeviceArray) -> ImageLayout:
    has_channels = images.ndim == 4
    return ImageLayout(
        stride_image=images.strides[0],
        stride_y=images.strides[1],
        stride_x=images.strides[2],
        stride_channel=images.strides[3] if has_channels else 0,
        width=images.shape[2],
        height=images.shape[1],
        channels=images.shape[3] if has_channels else 1,
        kind=ord(images.dtype.kind),
        size=images.dtype.itemsize,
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
    libconvert.to_pixels(
        queue, *_launch_shape(images), source=images, image=layout_of(images), pixels=pixels
    )


def _new_pixels(queue: Queue, images: DeviceArray, is_deep: bool = False) -> DeviceArray:
    shape = images.shape if images.ndim == 3 else (*images.shape[:3], 3)
    if is_deep:
        return queue.scratch("image_16bit", shape, np.uint16)
    return queue.scratch("image_8bit", shape, np.uint8)


def as_pixels(queue: Queue, images: DeviceArray) -> DeviceArray:
    """Return 8-bit gray or RGB with packed rows, at any pitch."""
    if images.dtype.char == "B" and (images.strides[2:], images.shape[3:]) in _PACKED_ROWS:
        return images
    pixels = _new_pixels(queue, images)
    to_pixels(queue, images, pixels)
    return pixels


def as_picture(queue: Queue, image: DeviceArray) -> DeviceArray:
    """Return one image as a detector reads it. 16-bit samples have been scaled for it already."""
    return image if image.dtype == np.uint16 else as_pixels(queue, image[None])[0]


def shape_of(picture: DeviceArray) -> PictureShape:
    height, width, channels = (*picture.shape, 1)[:3]
    return PictureShape(picture.strides[0], width, height, channels, picture.dtype.itemsize)


def _survey(queue: Queue, views: Sequence[DeviceArray], rule: Rule, shape: Any) -> DeviceArray:
    """Find what views of one type have in common: their extremes, and the range to guess."""
    surveys = queue.scratch("surveys", (len(views[0]), libconvert.SURVEY_BYTES), np.uint8)
    queue.zero(surveys)
    for view in views:
        libconvert.find_extremes(queue, *shape, source=view, image=layout_of(view), surveys=surveys)
    if rule.kind == libconvert.GUESSED_RANGE:
        libconvert.guess_range(
            queue, (1, 1, len(surveys)), libconvert.RANGE_SAMPLES,
            source=views[0], image=layout_of(views[0]),
            noise_is_texture=rule.noise_is_texture, surveys=surveys,
        )  # fmt: skip
    return surveys


def _fill_missing(queue: Queue, count: int, shape: Any, **picture: Any) -> None:
    levels = level_shapes(picture["image"].height, picture["image"].width)
    size, tile = sum(height * width for height, width in levels), libconvert.KNOWN_TILE
    cells = queue.scratch("known_cells", (count, size, libconvert.KNOWN_CELL_BYTES), np.uint8)
    picture |= {"cells": cells, "cell_count": size, "top_level": len(levels)}
    for done in range(0, len(levels), libconvert.LEVELS_AT_ONCE):
        grid = blocks(levels[done][1], tile), blocks(levels[done][0], tile), count
        libconvert.average_known(queue, grid, (tile, tile), first_level=done + 1, **picture)
    libconvert.fill_missing(queue, *shape, **picture)


def scaled(queue: Queue, views: Sequence[DeviceArray], rule: Rule) -> list[DeviceArray]:
    """Return gray or RGB, by this rule. Views of one type share their range."""
    count, height = views[0].shape[:2]
    (columns, _, _), threads = _launch_shape(views[0])
    filling = blocks(queue.device.resident_blocks(threads), columns * count)
    rows = min(blocks(height, ROWS_AT_ONCE), filling)
    shape = (columns, rows, count), threads

    surveys: dict[np.dtype[Any], DeviceArray] = {}
    results = []
    for view in views:
        if keeps_its_bytes(view.dtype, rule):
            results.append(view)
            continue
        is_float, has_alpha = view.dtype.kind == "f", view.shape[3:] == (4,)
        needs_survey = rule.kind != libconvert.GIVEN_RANGE or is_float or has_alpha
        if needs_survey and view.dtype not in surveys:
            alike = [other for other in views if other.dtype == view.dtype]
            surveys[view.dtype] = _survey(queue, alike, rule, shape)
        results.append(_new_pixels(queue, view, rule.is_deep))
        picture: dict[str, Any] = {
            "source": view,
            "image": layout_of(view),
            "surveys": surveys.get(view.dtype),
            "sample_bytes": results[-1].dtype.itemsize,
            "pixels": results[-1],
        }
        libconvert.scale_pixels(queue, *shape, rule=rule.kind, given=rule.given, **picture)
        if is_float:
            _fill_missing(queue, count, shape, **picture)
    return results


def as_mask(queue: Queue, masks: DeviceArray) -> DeviceArray:
    """Return one byte a pixel with packed rows, at any pitch."""
    if masks.dtype.itemsize == 1 and masks.strides[2:] == (1,):
        return masks
    packed = queue.scratch("mask_8bit", masks.shape[:3], np.uint8)
    libconvert.to_mask(
        queue, *_launch_shape(masks), source=masks, image=layout_of(masks), mask=packed
    )
    return packed


def scatter(queue: Queue, packed: DeviceArray, target: DeviceArray) -> None:
    """Copy into a strided array of two or more dimensions."""
    if packed.ndim == 2:
        scatter(queue, packed[None], target[None])
    elif packed.ndim > 3:
        axis = min(range(packed.ndim - 2), key=packed.shape.__getitem__)
        for place in range(packed.shape[axis]):
            part = (*[slice(None)] * axis, place)
            scatter(queue, packed[part], target[part])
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


class RegionArguments(TypedDict):
    region: DeviceArray | None
    region_pitch: int


def region_arguments(queue: Queue, region: DeviceArray | None) -> RegionArguments:
    """Return the arguments for a kernel that takes one image's region, or none."""
    packed = None if region is None else as_mask(queue, region[None])[0]
    return RegionArguments(region=packed, region_pitch=0 if packed is None else packed.strides[0])


def within_region(queue: Queue, masks: DeviceArray, regions: DeviceArray) -> DeviceArray:
    """Return the masks, with 0 outside their regions."""
    masks, regions = as_mask(queue, masks), as_mask(queue, regions)
    kept = queue.scratch("within_region", masks.shape, np.uint8)
    libconvert.keep_within(
        queue,
        *_launch_shape(masks),
        mask=masks,
        stride_image=masks.strides[0],
        pitch=masks.strides[1],
        region=regions,
        stride_region=regions.strides[0],
        region_pitch=regions.strides[1],
        kept=kept,
        width=masks.shape[2],
    )
    return kept
