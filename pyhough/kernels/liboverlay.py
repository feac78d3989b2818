"""liboverlay's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record, struct_type
from pyhough.kernels.common import IMAGE_LAYOUT, ImageLayout

CODE_THREADS = 128
PART_BYTES = 128
RUNS = 256
SHORTEST_RUN = 3
TOKENS = 385
PAETH_FILTER = 4
ADLER_MODULUS = 65521
TOKEN_CODE_BYTES = 8
TOKEN_TALLY_BYTES = 1560

TOKEN_CODE = struct_type(8, [
    ("bits", "I"), ("length", "I"),
])

TOKEN_TALLY = struct_type(1560, [
    ("sum", "Q"), ("weighted_sum", "Q"), ("counts", "I", 385),
])

EXPORTS = {
    "paintAndFilter": Export(
        "liboverlay", "paintAndFilter",
        "source image inks layer colours filtered",
        "P 56s P 56s P P",
    ),
    "countTokens": Export(
        "liboverlay", "countTokens",
        "bytes size tally",
        "P I P",
    ),
    "measureTokens": Export(
        "liboverlay", "measureTokens",
        "bytes size codes lengths",
        "P I P P",
    ),
    "writeTokens": Export(
        "liboverlay", "writeTokens",
        "bytes size codes starts stream",
        "P I P P P",
    ),
}


def paint_and_filter(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, inks: Pointer, layer: ImageLayout,
    colours: Pointer, filtered: Pointer,
) -> None:
    """Launch: (w / 256, h) of 256. Needs: 8-bit RGB; a byte of ink for each pixel, and three
    bytes of colour for each ink; h rows of 1 + 3w bytes out."""
    run.launch(EXPORTS["paintAndFilter"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), inks, record(layer, IMAGE_LAYOUT), colours,
        filtered,
    ])


def count_tokens(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    bytes: Pointer, size: int, tally: Pointer,
) -> None:
    """Launch: size / (kCodeThreads x kPartBytes) of kCodeThreads. Needs: a zeroed tally."""
    run.launch(EXPORTS["countTokens"], grid, block, shared, [
        bytes, size, tally,
    ])


def measure_tokens(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    bytes: Pointer, size: int, codes: Pointer, lengths: Pointer,
) -> None:
    """Launch: the same as countTokens. Needs: kTokens codes; a length out for each block, in
    bits."""
    run.launch(EXPORTS["measureTokens"], grid, block, shared, [
        bytes, size, codes, lengths,
    ])


def write_tokens(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    bytes: Pointer, size: int, codes: Pointer, starts: Pointer, stream: Pointer,
) -> None:
    """Launch: the same as countTokens. Needs: for each block, the bit at which it starts; a
    zeroed stream."""
    run.launch(EXPORTS["writeTokens"], grid, block, shared, [
        bytes, size, codes, starts, stream,
    ])
