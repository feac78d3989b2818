"""The standard Hough transform: compact, vote, find peaks, select and rank, with one wait.

Masks, buffers and reports are stacks, with a first axis of images.
"""

from functools import lru_cache

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.branch import Branch
from pyhough.engine.convert import within_region
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.edges import gpu as edges_gpu
from pyhough.jobs.edges import gpu_canny
from pyhough.jobs.edges.plan import Canny
from pyhough.jobs.hough import gpu_peaks
from pyhough.jobs.hough.plan import Lattice, Search
from pyhough.jobs.records import Detection
from pyhough.jobs.reports import Layout
from pyhough.kernels import libhough
from pyhough.kernels.common import LINE

_THREADS = 256
_REPORT = Layout(LINE, most_ranked=16384)  # A longer list is sorted by merging.


def _cells(lattice: Lattice) -> libhough.LineCells:
    return libhough.LineCells(
        radii=lattice.radii,
        rho_step=lattice.rho,
        min_theta=lattice.min_theta,
        theta_step=lattice.theta,
        width=lattice.width,
        height=lattice.height,
    )


def _edge_mask(queue: Queue, image: DeviceArray, edges: float | Canny) -> DeviceArray:
    gray = queue.scratch("gray", image.shape[:3], np.uint8)
    edges_gpu.gray(queue, image, "bt601", gray)
    queue.stage("gray", gray[0])
    edge = queue.scratch("edge", image.shape[:3], np.uint8)
    if isinstance(edges, Canny):
        gpu_canny.edges(queue, gray, edges, edge)
    else:
        edges_gpu.edges(queue, gray, edges, edge)
    return edge


def _find_peaks(
    queue: Queue, mask: DeviceArray, search: Search, region: DeviceArray | None
) -> tuple[DeviceArray, DeviceArray]:
    if search.edges is not None:
        mask = _edge_mask(queue, mask, search.edges)
    if region is not None:
        mask = within_region(queue, mask, region)
    if search.edges is not None:
        queue.stage("edge", mask[0])
    return gpu_peaks.find_peaks(queue, mask, search)


@lru_cache(maxsize=16)
def report_bytes(images: int, search: Search) -> int:
    return _REPORT.size(images, search.max_lines)


def find_lines(
    queue: Queue,
    mask: DeviceArray,
    search: Search,
    report: DeviceArray,
    region: DeviceArray | None = None,
) -> None:
    keys, tally = _find_peaks(queue, mask, search, region)
    count, room = keys.shape
    rankers = blocks(queue.device.resident_blocks(_THREADS) // 2, count), count
    libhough.rank_lines(
        queue,
        rankers,
        _THREADS,
        keys=keys,
        room=room,
        tally=tally,
        was_selected=search.max_lines is not None,
        capacity=_REPORT.most_ranked,
        wanted=_REPORT.room(report.shape[1]),
        reports=report,
        cells=_cells(search.lattice),
    )


def read_lines(content: memoryview, images: int, search: Search) -> list[Detection | None]:
    return _REPORT.read(content, images, search.max_lines)


def find_many_lines(
    branch: Branch, mask: DeviceArray, search: Search, region: DeviceArray | None = None
) -> Detection:
    """Find the lines of a stack of one mask, which has more than its report holds."""
    keys, tally = _find_peaks(branch, mask, search, region)
    edges, best_votes, found, selected = branch.download(tally[0, :16]).view(np.uint32).tolist()
    count = found if search.max_lines is None else selected
    spare = branch.scratch("merged", count, np.uint64)
    for doubling in range((count - 1).bit_length()):
        libhough.merge_runs(
            branch,
            blocks(count, _THREADS),
            _THREADS,
            keys=keys,
            count=count,
            run_length=1 << doubling,
            merged=spare,
        )
        keys, spare = spare, keys
    count = min(count, search.max_lines or count)
    lines = branch.scratch("lines", count, LINE)
    libhough.describe_lines(
        branch,
        blocks(count, _THREADS),
        _THREADS,
        keys=keys,
        count=count,
        lines=lines,
        cells=_cells(search.lattice),
    )
    return Detection(branch.download(lines), edges, best_votes)
