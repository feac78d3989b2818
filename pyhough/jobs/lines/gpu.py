"""The refined detector: eight launches from pixels to lines, with one sync."""

import numpy as np

from pyhough import observe
from pyhough.core.convert import as_pixels
from pyhough.core.grids import blocks
from pyhough.core.records import Detection
from pyhough.driver.array import DeviceArray
from pyhough.driver.library import Export
from pyhough.jobs.hough import peaks
from pyhough.jobs.lines.plan import CANDIDATES, DIRECTIONS, MAGNITUDE_BINS, TABLES, Plan
from pyhough.runtime.run import Run

SHRINK_TO_GRAY = Export(
    "libhough",
    "shrinkToGray",
    "const u8* image, i64 pitch, u32 channels, u32 factor, u16* gray, u32 width",
)
MEASURE_GRADIENTS = Export(
    "libhough",
    "measureGradients",
    "const u16* gray, i32 width, i32 height, const Tables* tables, Gradient* gradients, "
    "EdgeTally* tally",
)
THIN_EDGES = Export(
    "libhough",
    "thinEdges",
    "const u16* gray, const Gradient* gradients, u32 width, u32 height, i32 share, "
    "EdgeTally* tally, Gradient* edgeMap, uint2* edges",
)
VOTE_NEAR_GRADIENT = Export(
    "libhough",
    "voteNearGradient",
    "const uint2* edges, const Tally* tally, const Tables* tables, i32 width, i32 height, "
    "i32 rhoShift, i32 radii, i32 rows, u32* scores",
)
FIND_SCORE_PEAKS = Export(
    "libhough",
    "findScorePeaks",
    "const u32* scores, i32 radii, u32 threshold, i32 firstDirection, i32 directions, "
    "Tally* tally, u64* peaks",
)
FIT_PEAKS = Export(
    "libhough",
    "fitPeaks",
    "const u64* selected, const Tally* tally, const Gradient* edgeMap, const Tables* tables, "
    "i32 width, i32 height, i32 radii, i32 factor, i32 rhoShift, i32 peakVotes, i32 minVotes, "
    "i32 minDashedVotes, i32 widestStroke, double minLength, double significance, "
    "Segment* segments",
)
CHOOSE_LINES = Export(
    "libhough",
    "chooseLines",
    "const Segment* segments, const Tally* tally, i32 factor, double minDistance, "
    "double minTheta, double maxTheta, u32 maxLines, Report* report",
)
_THREADS, _SEGMENT_BYTES = 256, 48


def _find(
    run: Run, image: DeviceArray, tables: DeviceArray, report: DeviceArray, plan: Plan
) -> None:
    image = as_pixels(run, image)
    height, width, radii = plan.height, plan.width, plan.radii
    tally = run.scratch("tally", peaks.TALLY_WORDS + 2 + MAGNITUDE_BINS, np.uint32)
    gray = run.scratch("working_gray", (height, width), np.uint16)
    gradients = run.scratch("gradients", (height, width), np.uint32)
    edge_map = run.scratch("edge_map", (height, width), np.uint32)
    edges = run.scratch("edges", height * width, np.uint64)
    scores = run.scratch("accumulator", (DIRECTIONS, radii), np.int32)
    found = run.scratch("peaks", DIRECTIONS * radii // 8, np.uint64)
    segments = run.scratch("segments", (CANDIDATES, _SEGMENT_BYTES), np.uint8)

    run.zero(tally)
    run.launch(
        SHRINK_TO_GRAY, (blocks(width, _THREADS), height), _THREADS,
        image, image.strides[0], image.strides[1], plan.factor, gray, width,
    )  # fmt: skip
    observe.stage("gray", lambda: ((run.download(gray) + 8) >> 4).astype(np.uint8))

    run.launch(
        MEASURE_GRADIENTS, (blocks(width, 32), blocks(height, 32)), _THREADS,
        gray, width, height, tables, gradients, tally,
    )  # fmt: skip
    run.launch(
        THIN_EDGES, blocks(height * width, 8 * _THREADS), _THREADS,
        gray, gradients, width, height, plan.edge_share, tally, edge_map, edges,
    )  # fmt: skip
    observe.stage("edge", lambda: (run.download(edge_map) != 0) * np.uint8(255))

    fitting = run.device.shared_per_block // (4 * radii)
    rows = min(16, fitting, blocks(DIRECTIONS, run.device.multiprocessors))
    run.launch(
        VOTE_NEAR_GRADIENT, blocks(DIRECTIONS, rows), 1024,
        edges, tally, tables, width, height, plan.rho_shift, radii, rows, scores,
        shared=4 * rows * radii,
    )  # fmt: skip
    run.stage("accumulator", scores)

    run.launch(
        FIND_SCORE_PEAKS, DIRECTIONS, 128,
        scores, radii, plan.peak_votes, plan.first_direction, plan.direction_count, tally, found,
    )  # fmt: skip
    selected = peaks.select(run, found, tally, CANDIDATES)
    run.launch(
        FIT_PEAKS, 2 * run.device.resident_blocks(_THREADS), _THREADS,
        selected, tally, edge_map, tables, width, height, radii, plan.factor, plan.rho_shift,
        plan.peak_votes, plan.min_votes, plan.min_dashed_votes, plan.widest_stroke,
        plan.min_length, plan.significance, segments,
    )  # fmt: skip
    run.launch(
        CHOOSE_LINES, 1, CANDIDATES,
        segments, tally, plan.factor, plan.min_distance, plan.min_theta, plan.max_theta,
        plan.max_lines, report,
    )  # fmt: skip


def find_lines(run: Run, image: DeviceArray, plan: Plan) -> Detection:
    tables, report = run.table("tables", TABLES), peaks.report_mailbox(run)
    run.replay(_find, image, tables, report, plan)
    edges, best_score, count = peaks.read_header(run, report)
    lines = peaks.read_lines(run, report, count)
    observe.stage("lines", lambda: lines)
    return Detection(lines, edges, best_score // 2 * plan.factor)
