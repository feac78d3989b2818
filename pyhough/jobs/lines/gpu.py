"""The refined detector: eight launches from pixels to lines, with one wait."""

import numpy as np

from pyhough.core.convert import as_pixels
from pyhough.core.grids import blocks
from pyhough.core.records import Detection
from pyhough.driver.array import DeviceArray
from pyhough.jobs.hough import peaks
from pyhough.jobs.lines.plan import TABLES, Plan
from pyhough.kernels import libhough
from pyhough.kernels.libhough import CANDIDATES, DIRECTIONS, EDGE_THREADS, FIT_THREADS
from pyhough.runtime.queue import Queue

_SHRINK_THREADS, _VOTE_THREADS, _PEAK_THREADS = 256, 1024, 128


def _find_edges(
    queue: Queue, image: DeviceArray, plan: Plan, tables: DeviceArray, tally: DeviceArray
) -> tuple[DeviceArray, DeviceArray]:
    """The thin edges, as a map and as a list."""
    height, width = plan.height, plan.width
    gray = queue.scratch("working_gray", (height, width), np.uint16)
    libhough.shrink_to_gray(
        queue,
        (blocks(width, _SHRINK_THREADS), height),
        _SHRINK_THREADS,
        image=image,
        pitch=image.strides[0],
        channels=image.strides[1],
        factor=plan.factor,
        gray=gray,
        width=width,
    )
    queue.stage("gray", gray, lambda sixteenths: ((sixteenths + 8) >> 4).astype(np.uint8))

    gradients = queue.scratch("gradients", (height, width), np.uint32)
    libhough.measure_gradients(
        queue,
        (blocks(width, 32), blocks(height, 32)),
        EDGE_THREADS,
        gray=gray,
        width=width,
        height=height,
        tables=tables,
        gradients=gradients,
        tally=tally,
    )

    edge_map = queue.scratch("edge_map", (height, width), np.uint32)
    edges = queue.scratch("edges", height * width, np.uint64)
    libhough.thin_edges(
        queue,
        blocks(height * width, libhough.PIXELS_PER_THREAD * EDGE_THREADS),
        EDGE_THREADS,
        gray=gray,
        gradients=gradients,
        width=width,
        height=height,
        share=plan.edge_share,
        tally=tally,
        edge_map=edge_map,
        edges=edges,
    )
    queue.stage("edge", edge_map, lambda found: (found != 0) * np.uint8(255))
    return edge_map, edges


def _find_peaks(
    queue: Queue, edges: DeviceArray, plan: Plan, tables: DeviceArray, tally: DeviceArray
) -> DeviceArray:
    """The keys of the strongest peaks."""
    scores = queue.scratch("accumulator", (DIRECTIONS, plan.radii), np.int32)
    fitting = queue.device.shared_per_block // (4 * plan.radii)
    rows = min(libhough.MOST_VOTE_ROWS, fitting, blocks(DIRECTIONS, queue.device.multiprocessors))
    libhough.vote_near_gradient(
        queue,
        blocks(DIRECTIONS, rows),
        _VOTE_THREADS,
        shared=4 * rows * plan.radii,
        edges=edges,
        tally=tally,
        tables=tables,
        width=plan.width,
        height=plan.height,
        rho_shift=plan.rho_shift,
        radii=plan.radii,
        rows=rows,
        scores=scores,
    )
    queue.stage("accumulator", scores)

    found = queue.scratch("peaks", (1, scores.size // 8), np.uint64)
    libhough.find_score_peaks(
        queue,
        DIRECTIONS,
        _PEAK_THREADS,
        scores=scores,
        radii=plan.radii,
        threshold=plan.peak_votes,
        first_direction=plan.first_direction,
        directions=plan.direction_count,
        tally=tally,
        peaks=found,
    )
    return peaks.select(queue, found, tally, CANDIDATES)


def report_bytes(images: int, plan: Plan) -> int:
    return libhough.REPORT_BYTES + plan.max_lines * libhough.LINE_BYTES


def find_lines(queue: Queue, image: DeviceArray, plan: Plan, report: DeviceArray) -> None:
    tables = queue.table("tables", TABLES)
    tally = queue.scratch("tally", libhough.EDGE_TALLY_BYTES, np.uint8)
    queue.zero(tally)
    edge_map, edges = _find_edges(queue, as_pixels(queue, image[None])[0], plan, tables, tally)
    selected = _find_peaks(queue, edges, plan, tables, tally)

    segments = queue.scratch("segments", (CANDIDATES, libhough.SEGMENT_BYTES), np.uint8)
    libhough.fit_peaks(
        queue,
        2 * queue.device.resident_blocks(FIT_THREADS),
        FIT_THREADS,
        selected=selected,
        tally=tally,
        edge_map=edge_map,
        tables=tables,
        width=plan.width,
        height=plan.height,
        radii=plan.radii,
        factor=plan.factor,
        rho_shift=plan.rho_shift,
        peak_votes=plan.peak_votes,
        min_votes=plan.min_votes,
        min_dashed_votes=plan.min_dashed_votes,
        widest_stroke=plan.widest_stroke,
        min_length=plan.min_length,
        significance=plan.significance,
        segments=segments,
    )
    libhough.choose_lines(
        queue,
        1,
        CANDIDATES,
        segments=segments,
        tally=tally,
        factor=plan.factor,
        min_distance=plan.min_distance,
        min_theta=plan.min_theta,
        max_theta=plan.max_theta,
        max_lines=plan.max_lines,
        report=report,
    )


def read_lines(report: memoryview, plan: Plan) -> Detection:
    edges, best_score, count = peaks.HEADER.unpack_from(report)
    return Detection(peaks.read_lines(report, count), edges, best_score // 2 * plan.factor)
