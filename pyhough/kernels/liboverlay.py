"""liboverlay's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record
from pyhough.kernels.common import IMAGE_LAYOUT, ImageLayout

CODE_THREADS = 128
PART_BYTES = 128
PAETH_FILTER = 4
END = 256
SYMBOLS = 284
SHORTEST_RUN = 3
LONGEST_CODE = 15
FIXED_HEADER_BITS = 90
HEADER_BITS = 1234
ADLER_MODULUS = 65521
CODING_BYTES = 3424
PACKED_BYTES = 4

EXPORTS = {
    "drawSegments": Export(
        "liboverlay", "drawSegments",
        "ends ink pen width height inks",
        "P i i i i P",
    ),
    "paintAndFilter": Export(
        "liboverlay", "paintAndFilter",
        "source image inks colours filtered",
        "P 56s P P P",
    ),
    "countTokens": Export(
        "liboverlay", "countTokens",
        "bytes size coding",
        "P I P",
    ),
    "chooseCodes": Export(
        "liboverlay", "chooseCodes",
        "size coding packed",
        "I P P",
    ),
    "measureTokens": Export(
        "liboverlay", "measureTokens",
        "bytes size coding spans",
        "P I P P",
    ),
    "finishStream": Export(
        "liboverlay", "finishStream",
        "size coding spans count room packed",
        "I P P I I P",
    ),
    "writeTokens": Export(
        "liboverlay", "writeTokens",
        "bytes size coding spans packed",
        "P I P P P",
    ),
}


def draw_segments(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    ends: Pointer, ink: int, pen: int, width: int, height: int, inks: Pointer,
) -> None:
    """Launch: a block of any size for each segment. Needs: x0, y0, x1 and y1 of each, under
    46,000 apart; wh inks out."""
    run.launch(EXPORTS["drawSegments"], grid, block, shared, [
        ends, ink, pen, width, height, inks,
    ])


def paint_and_filter(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, inks: Pointer, colours: Pointer,
    filtered: Pointer,
) -> None:
    """Launch: (w / 256, h) of 256. Needs: 8-bit RGB; wh inks; three bytes of colour for each
    ink; h rows of 1 + 3w bytes out."""
    run.launch(EXPORTS["paintAndFilter"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), inks, colours, filtered,
    ])


def count_tokens(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    bytes: Pointer, size: int, coding: Pointer,
) -> None:
    """Launch: size / (kCodeThreads x kPartBytes) of kCodeThreads. Needs: a zeroed Coding."""
    run.launch(EXPORTS["countTokens"], grid, block, shared, [
        bytes, size, coding,
    ])


def choose_codes(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    size: int, coding: Pointer, packed: Pointer,
) -> None:
    """Launch: 1 of kWarp. Needs: what countTokens left; a zeroed result."""
    run.launch(EXPORTS["chooseCodes"], grid, block, shared, [
        size, coding, packed,
    ])


def measure_tokens(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    bytes: Pointer, size: int, coding: Pointer, spans: Pointer,
) -> None:
    """Launch: the same as countTokens. Needs: what chooseCodes left; a span out for each
    block, which gets its length in bits."""
    run.launch(EXPORTS["measureTokens"], grid, block, shared, [
        bytes, size, coding, spans,
    ])


def finish_stream(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    size: int, coding: Pointer, spans: Pointer, count: int, room: int, packed: Pointer,
) -> None:
    """Launch: 1 of kWarp. Needs: what measureTokens left; `room` bytes for the stream."""
    run.launch(EXPORTS["finishStream"], grid, block, shared, [
        size, coding, spans, count, room, packed,
    ])


def write_tokens(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    bytes: Pointer, size: int, coding: Pointer, spans: Pointer, packed: Pointer,
) -> None:
    """Launch: the same as countTokens. Needs: what finishStream left."""
    run.launch(EXPORTS["writeTokens"], grid, block, shared, [
        bytes, size, coding, spans, packed,
    ])
