"""libconvert's constants and launchers. `make generate` writes this file from cuda/."""

from typing import NamedTuple

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record, struct_type
from pyhough.kernels.common import IMAGE_LAYOUT, ImageLayout

GIVEN_RANGE = 0
GUESSED_RANGE = 1
OWN_EXTREMES = 2
RANGE_SAMPLES = 1024
OUTLIER_ONE_IN = 512
FEWEST_NOISY_PIXELS = 256
FEWEST_RUN_BITS = 6
FEWEST_DIM_SAMPLES = 3
NO_WHOLE = 65536
NO257_TIMES = 131072
NO255TH = 262144
LEVELS_AT_ONCE = 5
KNOWN_TILE = 16
KNOWN_CELL_BYTES = 8
SURVEY_BYTES = 72

RANGE = struct_type(40, [
    ("black", "d"), ("white", "d"), ("dim_low", "d"), ("dim_high", "d"),
    ("dim_share", "d"),
])


class Range(NamedTuple):
    black: float
    white: float
    dim_low: float
    dim_high: float
    dim_share: float


EXPORTS = {
    "guessRange": Export(
        "libconvert", "guessRange",
        "source image noiseIsTexture surveys",
        "P 56s I P",
    ),
    "averageKnown": Export(
        "libconvert", "averageKnown",
        "source image surveys pixels sampleBytes cells cellCount firstLevel topLevel",
        "P 56s P P I P I i i",
    ),
    "fillMissing": Export(
        "libconvert", "fillMissing",
        "source image surveys pixels sampleBytes cells cellCount topLevel",
        "P 56s P P I P I i",
    ),
    "toPixels": Export(
        "libconvert", "toPixels",
        "source image pixels",
        "P 56s P",
    ),
    "keepWithin": Export(
        "libconvert", "keepWithin",
        "mask strideImage pitch region strideRegion regionPitch kept width",
        "P q q P q q P I",
    ),
    "findExtremes": Export(
        "libconvert", "findExtremes",
        "source image surveys",
        "P 56s P",
    ),
    "scalePixels": Export(
        "libconvert", "scalePixels",
        "source image surveys rule given sampleBytes pixels",
        "P 56s P I 40s I P",
    ),
    "toMask": Export(
        "libconvert", "toMask",
        "source image mask",
        "P 56s P",
    ),
    "scatter": Export(
        "libconvert", "scatter",
        "packed planeBytes size target stridePlane strideY strideX width height planes",
        "P q I P q q q I I I",
    ),
}


def guess_range(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, noise_is_texture: int, surveys: Pointer,
) -> None:
    """Launch: (1, 1, n) of kRangeSamples. Needs: elements aligned to their size; n Surveys
    from findExtremes."""
    run.launch(EXPORTS["guessRange"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), noise_is_texture, surveys,
    ])


def average_known(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, surveys: Pointer, pixels: Pointer,
    sample_bytes: int, cells: Pointer, cell_count: int, first_level: int, top_level: int,
) -> None:
    """Launch: (w / 2^firstLevel / kKnownTile, h / 2^firstLevel / kKnownTile, n) of
    (kKnownTile, kKnownTile). Needs: what scalePixels wrote; cellCount KnownCells for
    each image, with the finer levels made."""
    run.launch(EXPORTS["averageKnown"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), surveys, pixels, sample_bytes, cells,
        cell_count, first_level, top_level,
    ])


def fill_missing(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, surveys: Pointer, pixels: Pointer,
    sample_bytes: int, cells: Pointer, cell_count: int, top_level: int,
) -> None:
    """Launch: (w / 256, up to h, n) of 256. Needs: what averageKnown made."""
    run.launch(EXPORTS["fillMissing"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), surveys, pixels, sample_bytes, cells,
        cell_count, top_level,
    ])


def to_pixels(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, pixels: Pointer,
) -> None:
    """Launch: (w / 256, h, n) of 256. Needs: bytes or bools; nwh or 3nwh bytes out."""
    run.launch(EXPORTS["toPixels"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), pixels,
    ])


def keep_within(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    mask: Pointer, stride_image: int, pitch: int, region: Pointer, stride_region: int,
    region_pitch: int, kept: Pointer, width: int,
) -> None:
    """Launch: (w / 256, h, n) of 256. Needs: nwh bytes out."""
    run.launch(EXPORTS["keepWithin"], grid, block, shared, [
        mask, stride_image, pitch, region, stride_region, region_pitch, kept, width,
    ])


def find_extremes(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, surveys: Pointer,
) -> None:
    """Launch: (w / 256, up to h / kRowsAtOnce, n) of 256. Needs: elements aligned to their
    size; n Surveys, zeroed or from another view of the scene."""
    run.launch(EXPORTS["findExtremes"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), surveys,
    ])


def scale_pixels(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, surveys: Pointer, rule: int, given: Range,
    sample_bytes: int, pixels: Pointer,
) -> None:
    """Launch: (w / 256, up to h / kRowsAtOnce, n) of 256. Needs: n Surveys, or null for
    kGivenRange with no alpha; nwh or 3nwh samples out."""
    run.launch(EXPORTS["scalePixels"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), surveys, rule, record(given, RANGE),
        sample_bytes, pixels,
    ])


def to_mask(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, mask: Pointer,
) -> None:
    """Launch: (w / 256, h, n) of 256. Needs: elements aligned to their size; nwh bytes out."""
    run.launch(EXPORTS["toMask"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), mask,
    ])


def scatter(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    packed: Pointer, plane_bytes: int, size: int, target: Pointer, stride_plane: int,
    stride_y: int, stride_x: int, width: int, height: int, planes: int,
) -> None:
    """Launch: (w / 256, up to h, up to n) of 256. Needs: n planes of wh elements of `size`
    bytes, `planeBytes` apart."""
    run.launch(EXPORTS["scatter"], grid, block, shared, [
        packed, plane_bytes, size, target, stride_plane, stride_y, stride_x, width,
        height, planes,
    ])
