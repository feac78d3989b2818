"""From a stack of masks to their votes, and to the peaks of those."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import as_mask
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.hough.plan import Lattice, Search
from pyhough.kernels import libhough
from pyhough.kernels.common import CHUNK
from pyhough.kernels.libhough import (
    COMPACT_COLUMNS,
    COMPACT_THREADS,
    TILE_SIDE,
    VOTE_THREADS,
)

_VOTE_ANGLES = (
    libhough.vote1_angles,
    libhough.vote2_angles,
    libhough.vote3_angles,
    libhough.vote4_angles,
    libhough.vote5_angles,
    libhough.vote6_angles,
    libhough.vote7_angles,
    libhough.vote8_angles,
)
_THREADS = 256
_VOTE_WAVES = 4  # A batch's images differ in their edges, and small shares even that out.


class _Votes(NamedTuple):
    accumulator: DeviceArray
    """The votes, in trimmed rows."""
    tally: DeviceArray
    counts: DeviceArray
    """Each image's count of edges. The next kernel clears it, which saves a fill's 2 µs."""


@lru_cache(maxsize=16)
def _no_edges(images: int) -> NDArray[np.uint32]:
    return np.zeros(images, np.uint32)


def _list_edges(
    queue: Queue, mask: DeviceArray, counts: DeviceArray, accumulator: DeviceArray | None
) -> tuple[DeviceArray, DeviceArray]:
    """Return the edges' points and a tally. The tally and the accumulator are cleared too."""
    mask = as_mask(queue, mask)
    count, height, width = mask.shape
    tally = queue.scratch("tally", (count, libhough.TALLY_BYTES), np.uint8)
    points = queue.scratch("points", (count, height * width), np.uint32)
    tiles = blocks(width + CHUNK - 1, COMPACT_COLUMNS), blocks(height, TILE_SIDE), count
    libhough.compact_edges(
        queue,
        tiles,
        COMPACT_THREADS,
        mask=mask,
        stride_image=mask.strides[0],
        pitch=mask.strides[1],
        width=width,
        height=height,
        points=points,
        counts=counts,
        tally=tally,
        accumulator=accumulator,
        cell_quads=0 if accumulator is None else accumulator[0].size // 4,
    )
    return points, tally


def _vote(queue: Queue, mask: DeviceArray, lattice: Lattice, table: DeviceArray) -> _Votes:
    count, height, width = mask.shape[:3]
    accumulator = queue.scratch("accumulator", (count, lattice.angles, lattice.span), np.uint32)
    counts = queue.table("counts", _no_edges(count))
    points, tally = _list_edges(queue, mask, counts, accumulator)

    multiprocessors = queue.device.multiprocessors
    voters = min(multiprocessors, blocks(_VOTE_WAVES * multiprocessors, count)), count
    shared_cells = queue.device.shared_per_block // 16 * 4
    if rows := min(len(_VOTE_ANGLES), shared_cells // lattice.span):
        _VOTE_ANGLES[rows - 1](
            queue,
            voters,
            VOTE_THREADS,
            shared=4 * rows * lattice.span,
            points=points,
            pixels=height * width,
            counts=counts,
            table=table,
            angles=lattice.angles,
            span=lattice.span,
            accumulator=accumulator,
        )
    else:
        libhough.vote_windows(
            queue,
            voters,
            VOTE_THREADS,
            shared=4 * shared_cells,
            points=points,
            pixels=height * width,
            counts=counts,
            table=table,
            angles=lattice.angles,
            span=lattice.span,
            accumulator=accumulator,
            window=shared_cells,
        )
    return _Votes(accumulator, tally, counts)


def accumulator(queue: Queue, mask: DeviceArray, lattice: Lattice, votes: DeviceArray) -> None:
    table = queue.table("angles", lattice.table)
    trimmed, _, counts = _vote(queue, mask, lattice, table)
    libhough.spread_accumulator(
        queue,
        (blocks(lattice.angles * lattice.radii, _THREADS), len(votes)),
        _THREADS,
        accumulator=trimmed,
        table=table,
        angles=lattice.angles,
        span=lattice.span,
        radii=lattice.radii,
        counts=counts,
        votes=votes,
    )


def _peaks_by_accumulator(
    queue: Queue, mask: DeviceArray, search: Search, keys: DeviceArray
) -> DeviceArray:
    lattice, count = search.lattice, len(mask)
    table = queue.table("angles", lattice.table)
    accumulator, tally, counts = _vote(queue, mask, lattice, table)
    queue.stage("accumulator", accumulator[0], lattice.untrimmed)
    share = blocks(queue.device.resident_blocks(_THREADS), count)
    searchers = min(blocks(lattice.angles * lattice.span // 4, _THREADS), share), count
    libhough.find_peaks(
        queue,
        searchers,
        _THREADS,
        accumulator=accumulator,
        table=table,
        angles=lattice.angles,
        span=lattice.span,
        radii=lattice.radii,
        threshold=search.threshold,
        counts=counts,
        tally=tally,
        peaks=keys,
    )
    return tally


def _band_bytes(lattice: Lattice) -> int:
    return 4 * libhough.BAND_ROWS * lattice.span


def _suits_bands(queue: Queue, lattice: Lattice, count: int) -> bool:
    """Say whether a batch's bands fill the GPU, with two or more on each multiprocessor."""
    device, bands = queue.device, count * blocks(lattice.angles, libhough.BAND_ANGLES)
    fit = 2 * _band_bytes(lattice) <= device.shared_per_block
    return count > 1 and fit and bands >= 2 * device.multiprocessors


def _peaks_by_bands(
    queue: Queue, mask: DeviceArray, search: Search, keys: DeviceArray
) -> DeviceArray:
    lattice, count = search.lattice, len(mask)
    counts = queue.scratch("counts", count, np.uint32)
    queue.zero(counts)
    points, tally = _list_edges(queue, mask, counts, None)
    libhough.vote_and_find_peaks(
        queue,
        (blocks(lattice.angles, libhough.BAND_ANGLES), count),
        libhough.BAND_THREADS,
        shared=_band_bytes(lattice),
        points=points,
        pixels=points.shape[1],
        counts=counts,
        table=queue.table("angles", lattice.table),
        angles=lattice.angles,
        span=lattice.span,
        radii=lattice.radii,
        threshold=search.threshold,
        tally=tally,
        peaks=keys,
    )
    return tally


def _select(queue: Queue, peaks: DeviceArray, tally: DeviceArray, wanted: int) -> DeviceArray:
    """Keep about the `wanted` strongest peaks. `peaks` has a row of keys for each image."""
    count, room = peaks.shape
    selected = queue.scratch("selected", peaks.shape, np.uint64)
    grid = max(1, queue.device.multiprocessors // 2 // count), count
    libhough.select_peaks(
        queue,
        grid,
        libhough.SELECT_THREADS,
        peaks=peaks,
        room=room,
        tally=tally,
        wanted=wanted,
        selected=selected,
    )
    return selected


def find_peaks(queue: Queue, mask: DeviceArray, search: Search) -> tuple[DeviceArray, DeviceArray]:
    """Return the keys of the peaks that may be wanted, in no order, and the tally."""
    count, cells = len(mask), search.lattice.angles * search.lattice.span
    keys = queue.scratch("peaks", (count, cells // 2), np.uint64)  # No two neighbours are peaks.
    find = _peaks_by_bands if _suits_bands(queue, search.lattice, count) else _peaks_by_accumulator
    tally = find(queue, mask, search, keys)
    if search.max_lines is not None:
        keys = _select(queue, keys, tally, search.max_lines)
    return keys, tally
