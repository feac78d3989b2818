"""libconvert's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record
from pyhough.kernels.common import IMAGE_LAYOUT, ImageLayout

GIVEN_RANGE = 0
GUESSED_RANGE = 1
OWN_EXTREMES = 2
MOST_UNIT_FLOAT = 8
MOST_BYTE_FLOAT = 300
MOST_SPARE_BITS = 6
FEWEST_RUN_BITS = 6
EXTREMES_BYTES = 32

EXPORTS = {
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
        "source image extremes",
        "P 56s P",
    ),
    "scalePixels": Export(
        "libconvert", "scalePixels",
        "source image extremes rule black white sampleBytes pixels",
        "P 56s P I d d I P",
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
    "idle": Export(
        "libconvert", "idle",
        "cycles",
        "q",
    ),
}


def to_pixels(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, pixels: Pointer,
) -> None:
    """Launch: (w / 256, h, n) of 256. Needs: elements aligned to their size; nwh or 3nwh bytes
    out."""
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
    source: Pointer, image: ImageLayout, extremes: Pointer,
) -> None:
    """Launch: (w / 256, up to h / kRowsAtOnce, n) of 256. Needs: elements aligned to their
    size; n Extremes, zeroed or from another view of the scene."""
    run.launch(EXPORTS["findExtremes"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), extremes,
    ])


def scale_pixels(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, extremes: Pointer, rule: int, black: float,
    white: float, sample_bytes: int, pixels: Pointer,
) -> None:
    """Launch: (w / 256, up to h / kRowsAtOnce, n) of 256. Needs: what findExtremes found, or
    null for kGivenRange with no alpha; nwh or 3nwh samples out."""
    run.launch(EXPORTS["scalePixels"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), extremes, rule, black, white, sample_bytes,
        pixels,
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


def idle(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    cycles: int,
) -> None:
    """Launch: 1 of 1. Needs: nothing."""
    run.launch(EXPORTS["idle"], grid, block, shared, [
        cycles,
    ])
