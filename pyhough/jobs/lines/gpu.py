"""The refined detector: eight launches from pixels to lines, with one wait."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.convert import as_pixels
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.edges.gpu_crests import find_edges
from pyhough.jobs.lines.plan import Plan
from pyhough.jobs.records import Detection
from pyhough.jobs.reports import Layout
from pyhough.kernels import libhough
from pyhough.kernels.common import DIRECTIONS, GRADIENT_SIDE, LINE
from pyhough.kernels.libhough import CANDIDATES, FIT_THREADS, SECTORS

_REPORT = Layout(LINE, CANDIDATES)


def _find_peaks(
    queue: Queue, edges: DeviceArray, plan: Plan, tables: DeviceArray, tally: DeviceArray
) -> DeviceArray:
    """The keys of the strongest peaks."""
    scores = queue.scratch("accumulator", (DIRECTIONS, plan.radii), np.int32)
    fitting = (queue.device.shared_per_block - libhough.NEAR_VOTE_BYTES) // (4 * plan.radii)
    rows = min(libhough.MOST_VOTE_ROWS, fitting, blocks(DIRECTIONS, queue.device.multiprocessors))
    libhough.vote_near_gradient(
        queue,
        blocks(DIRECTIONS, rows),
        libhough.NEAR_VOTE_THREADS,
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
        libhough.SCORE_PEAK_THREADS,
        scores=scores,
        radii=plan.radii,
        threshold=plan.peak_votes,
        first_direction=plan.first_direction,
        directions=plan.direction_count,
        tally=tally,
        peaks=found,
    )

    selected = queue.scratch("selected", found.shape, np.uint64)
    libhough.select_peaks(
        queue,
        max(1, queue.device.multiprocessors // 2),
        libhough.SELECT_THREADS,
        peaks=found,
        room=found.size,
        tally=tally,
        wanted=CANDIDATES,
        selected=selected,
    )
    return selected


def _fit_settings(plan: Plan) -> libhough.FitSettings:
    return libhough.FitSettings(
        width=plan.width,
        height=plan.height,
        factor=plan.factor,
        radii=plan.radii,
        rho_shift=plan.rho_shift,
        peak_votes=plan.peak_votes,
        min_votes=plan.min_votes,
        min_dashed_votes=plan.min_dashed_votes,
        widest_stroke=plan.widest_stroke,
        min_length=plan.min_length,
        max_gap=plan.max_gap,
        significance=plan.significance,
    )


def report_bytes(images: int, plan: Plan) -> int:
    return libhough.REPORT_BYTES + plan.max_lines * libhough.LINE_BYTES


def find_lines(
    queue: Queue,
    image: DeviceArray,
    plan: Plan,
    report: DeviceArray,
    region: DeviceArray | None = None,
) -> None:
    if region is not None:
        image, region = image[plan.window], region[plan.window]
    pixels = as_pixels(queue, image[None])[0]
    tiles = blocks(plan.width, GRADIENT_SIDE) * blocks(plan.height, GRADIENT_SIDE)
    words = 2 * SECTORS * tiles * GRADIENT_SIDE + plan.width + plan.height
    marks = queue.scratch("marks", words, np.uint32)
    edge_map, edges, tables, tally = find_edges(queue, pixels, plan.working, region, marks)
    selected = _find_peaks(queue, edges, plan, tables, tally)

    segments = queue.scratch(
        "segments", (CANDIDATES * libhough.MOST_PIECES, libhough.SEGMENT_BYTES), np.uint8
    )
    libhough.fit_peaks(
        queue,
        min(2 * CANDIDATES, blocks(edges.size, FIT_THREADS)),
        FIT_THREADS,
        selected=selected,
        tally=tally,
        edge_map=edge_map,
        marks=marks,
        tables=tables,
        settings=_fit_settings(plan),
        segments=segments,
    )
    libhough.choose_lines(
        queue,
        1,
        CANDIDATES,
        segments=segments,
        tally=tally,
        factor=plan.factor,
        left=plan.window[1].start,
        top=plan.window[0].start,
        min_distance=plan.min_distance,
        min_theta=plan.min_theta,
        max_theta=plan.max_theta,
        max_lines=plan.max_lines,
        report=report,
    )


def read_lines(content: memoryview, images: int, plan: Plan) -> list[Detection | None]:
    return [
        found and Detection(found.records, found.edges, found.best_votes // 2 * plan.factor)
        for found in _REPORT.read(content, images, plan.max_lines)
    ]
