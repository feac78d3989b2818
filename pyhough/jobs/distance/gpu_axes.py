"""Volumes, signed maps and labels: words along the first axis, and a search along each other one.

All arrays are stacks. An image goes as a volume whose last axis has one voxel, and needs no search.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.distance.plan import Distance
from pyhough.kernels import libdistance
from pyhough.kernels.common import WARP
from pyhough.kernels.libdistance import BAND, SPAN, AxisLines, PassSettings

_PACK_THREADS, _BANDS_PER_WARP, _PIXELS_PER_WARP, _MOST_WARPS = 128, 4, 1024, 32
# A tile has about this many voxels, and where it is read across its lines, a whole sector of those.
_TILE_VOXELS, _SECTOR_LINES, _MOST_TILE_LINES = 4096, 8, 256


class _Words(NamedTuple):
    words: DeviceArray | None = None
    gaps: DeviceArray | None = None
    columns: int = 0


def threads_for(pixels: int) -> int:
    return WARP * min(_MOST_WARPS, blocks(pixels, _PIXELS_PER_WARP))


def gaps_of(queue: Queue, words: DeviceArray) -> DeviceArray:
    """Return the distance from each word to the nearest marks before and after it."""
    count, bands, columns = words.shape
    gaps = queue.scratch("gaps", (count, bands, columns, 2), np.uint16)
    threads = WARP * min(_MOST_WARPS, blocks(bands, _BANDS_PER_WARP))
    libdistance.link_bands(
        queue,
        (columns // WARP, count),
        threads,
        sites=words,
        columns=columns,
        bands=bands,
        gaps=gaps,
    )
    return gaps


def _marks(settings: Distance) -> int:
    if settings.has_sides:
        return libdistance.MARKS_CROSSING if settings.is_signed else libdistance.MARKS_OTHER_LABEL
    return libdistance.MARKS_ZERO if settings.to_zero else libdistance.MARKS_NONZERO


def _lines(volumes: DeviceArray, along: int, settings: Distance) -> AxisLines:
    outer, inner = (axis for axis in (1, 2, 3) if axis != along)
    return AxisLines(
        stride_image=volumes.strides[0],
        stride_outer=volumes.strides[outer],
        stride_inner=volumes.strides[inner],
        stride_along=volumes.strides[along],
        inner=volumes.shape[inner],
        size=volumes.dtype.itemsize,
        is_float=volumes.dtype.kind == "f",
        lines=volumes.shape[outer] * volumes.shape[inner],
        length=volumes.shape[along],
        marks=_marks(settings),
    )


def _packed(queue: Queue, volumes: DeviceArray, lines: AxisLines) -> _Words:
    count, bands = len(volumes), blocks(lines.length, BAND)
    columns = WARP * blocks(lines.lines, WARP)
    words = queue.scratch("words", (count, bands, columns), np.uint32)
    libdistance.pack_axis(
        queue,
        (blocks(columns, _PACK_THREADS), bands, count),
        _PACK_THREADS,
        source=volumes,
        axis=lines,
        columns=columns,
        words=words,
    )
    return _Words(words, gaps_of(queue, words) if bands > 1 else None, columns)


class _Tiling(NamedTuple):
    lines: int
    threads: int
    values_bytes: int
    anchor_bytes: int


def _tiling(queue: Queue, lines: AxisLines, value_size: int) -> _Tiling:
    length = lines.length
    values = 4 * value_size * (blocks(length, 4) | 1)
    anchors = 2 * (blocks(length, SPAN) + 1)
    wanted = min(
        max(_TILE_VOXELS // length, min(_SECTOR_LINES, lines.inner)),
        _MOST_TILE_LINES,
        lines.lines,
    )
    fitting = queue.device.shared_per_block // 2 // (values + anchors)
    count = 1 << max(1, min(wanted, fitting)).bit_length() - 1
    threads = max(1 << (threads_for(count * length) - 1).bit_length(), count)
    return _Tiling(count, threads, count * values, count * anchors)


def _kernel(
    queue: Queue, volumes: DeviceArray, settings: Distance, is_last: bool
) -> tuple[Callable[..., None], int]:
    """Return one pass's kernel, and the bytes of its values. All passes track sites, or none."""
    squared_diagonal = sum(side * side for side in volumes.shape[1:])
    if settings.sampling or squared_diagonal >= libdistance.MOST_SQUARED:
        return libdistance.track_lines_spaced, 8
    tilings = (_tiling(queue, _lines(volumes, along, settings), 4) for along in (2, 3))
    spills = any(t.values_bytes + t.anchor_bytes > queue.device.shared_per_block for t in tilings)
    if settings.with_indices or spills:
        return libdistance.track_lines, 4
    if settings.has_sides or (is_last and settings.squared):
        return libdistance.search_lines, 4
    return libdistance.search_lines_last if is_last else libdistance.search_lines_first, 4


def _sided_row_bytes(first: _Words) -> int:
    return 4 * first.columns + first.columns // BAND * libdistance.ROW_WORD_SIZE


def _suits_rows(queue: Queue, settings: Distance, first: _Words) -> bool:
    """Say whether the faster kernel for signed and labelled images can do it."""
    is_plain = not (settings.is_volume or settings.sampling or settings.with_indices)
    fits = _sided_row_bytes(first) + libdistance.ANCHOR_BYTES <= queue.device.shared_per_block
    return is_plain and fits and first.gaps is not None


def _solve_rows(
    queue: Queue, images: DeviceArray, settings: Distance, first: _Words, distances: DeviceArray
) -> None:
    count, height, width = images.shape
    libdistance.distance_rows_sided(
        queue,
        (height, count),
        threads_for(width),
        shared=_sided_row_bytes(first),
        sites=first.words,
        gaps=first.gaps,
        columns=first.columns,
        source=images,
        rows=_lines(images[..., None], 2, settings),
        sites_are_zero=settings.to_zero,
        squared=settings.squared,
        distances=distances,
    )


def transform(
    queue: Queue,
    masks: DeviceArray,
    settings: Distance,
    distances: DeviceArray,
    indices: DeviceArray | None,
) -> None:
    volumes, count = masks if settings.is_volume else masks[..., None], len(masks)
    spacing = (*(settings.sampling or ()), 1, 1, 1)
    first, earlier = _packed(queue, volumes, _lines(volumes, 1, settings)), None
    if _suits_rows(queue, settings, first):
        _solve_rows(queue, masks, settings, first, distances)
        return
    for along in range(2, masks.ndim):
        lines, is_last = _lines(volumes, along, settings), along == masks.ndim - 1
        ends = (
            _packed(queue, volumes, lines) if settings.has_sides and lines.length > 1 else _Words()
        )
        out = distances if is_last else queue.scratch("across", masks.shape, np.uint32)
        writes = libdistance.AS_SQUARES if settings.squared else libdistance.AS_ROOTS

        launch, value_size = _kernel(queue, volumes, settings, is_last)
        tiling, spill = _tiling(queue, lines, value_size), None
        tiles = blocks(lines.lines, tiling.lines)
        shared = tiling.values_bytes + tiling.anchor_bytes
        if shared > queue.device.shared_per_block:
            tiles = min(blocks(tiles, 8), blocks(queue.device.multiprocessors, count))
            shared = tiling.anchor_bytes
            spill = queue.scratch("spill", (count, tiles, tiling.values_bytes), np.uint8)
        launch(
            queue,
            (tiles, count),
            tiling.threads,
            shared=shared,
            source=volumes,
            settings=PassSettings(
                axis=lines,
                spacing_first=spacing[0],
                spacing_inner=spacing[4 - along],
                spacing_along=spacing[along - 1],
                first_columns=first.columns,
                end_columns=ends.columns,
                sites_are_zero=settings.to_zero,
                tile_lines=tiling.lines,
                writes=writes if is_last else libdistance.FOR_NEXT_PASS,
            ),
            first_words=first.words,
            first_gaps=first.gaps,
            earlier=earlier,
            end_words=ends.words,
            end_gaps=ends.gaps,
            spill=spill,
            out=out,
            indices=indices,
        )
        earlier = out
