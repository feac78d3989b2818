"""libconvert's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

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
        "const u8* source, i64 strideImage, i64 strideY, i64 strideX, i64 strideChannel, "
        "u32 channels, u32 kind, u32 size, u8* pixels, u32 width",
    ),
    "keepWithin": Export(
        "libconvert", "keepWithin",
        "const u8* mask, i64 strideImage, i64 pitch, const u8* region, i64 strideRegion, "
        "i64 regionPitch, u8* kept, u32 width",
    ),
    "findExtremes": Export(
        "libconvert", "findExtremes",
        "const u8* source, i64 strideImage, i64 strideY, i64 strideX, i64 strideChannel, "
        "u32 channels, u32 kind, u32 size, Extremes* extremes, u32 width, u32 height",
    ),
    "scalePixels": Export(
        "libconvert", "scalePixels",
        "const u8* source, i64 strideImage, i64 strideY, i64 strideX, i64 strideChannel, "
        "u32 channels, u32 kind, u32 size, const Extremes* extremes, u32 rule, double black, "
        "double white, u8* pixels, u32 width, u32 height",
    ),
    "toMask": Export(
        "libconvert", "toMask",
        "const u8* source, i64 strideImage, i64 strideY, i64 strideX, i64 strideChannel, "
        "u32 channels, u32 kind, u32 size, u8* mask, u32 width",
    ),
    "scatter": Export(
        "libconvert", "scatter",
        "const u8* packed, i64 planeBytes, u32 size, u8* target, i64 stridePlane, i64 strideY, "
        "i64 strideX, u32 width, u32 height, u32 planes",
    ),
    "idle": Export(
        "libconvert", "idle",
        "i64 cycles",
    ),
}


def to_pixels(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, stride_image: int, stride_y: int, stride_x: int,
    stride_channel: int, channels: int, kind: int, size: int, pixels: Pointer,
    width: int,
) -> None:
    """Launch: (w / 256, h, n) of 256. Needs: elements aligned to their size; nwh or 3nwh bytes
    out."""
    run.launch(EXPORTS["toPixels"], grid, block, shared, [
        source, stride_image, stride_y, stride_x, stride_channel, channels, kind, size,
        pixels, width,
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
    source: Pointer, stride_image: int, stride_y: int, stride_x: int,
    stride_channel: int, channels: int, kind: int, size: int, extremes: Pointer,
    width: int, height: int,
) -> None:
    """Launch: (w / 256, up to h / kRowsAtOnce, n) of 256. Needs: elements aligned to their
    size; n Extremes, zeroed or from another view of the scene."""
    run.launch(EXPORTS["findExtremes"], grid, block, shared, [
        source, stride_image, stride_y, stride_x, stride_channel, channels, kind, size,
        extremes, width, height,
    ])


def scale_pixels(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, stride_image: int, stride_y: int, stride_x: int,
    stride_channel: int, channels: int, kind: int, size: int, extremes: Pointer,
    rule: int, black: float, white: float, pixels: Pointer, width: int, height: int,
) -> None:
    """Launch: (w / 256, up to h / kRowsAtOnce, n) of 256. Needs: what findExtremes found, or
    null for kGivenRange with no alpha; nwh or 3nwh bytes out."""
    run.launch(EXPORTS["scalePixels"], grid, block, shared, [
        source, stride_image, stride_y, stride_x, stride_channel, channels, kind, size,
        extremes, rule, black, white, pixels, width, height,
    ])


def to_mask(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, stride_image: int, stride_y: int, stride_x: int,
    stride_channel: int, channels: int, kind: int, size: int, mask: Pointer, width: int,
) -> None:
    """Launch: (w / 256, h, n) of 256. Needs: elements aligned to their size; nwh bytes out."""
    run.launch(EXPORTS["toMask"], grid, block, shared, [
        source, stride_image, stride_y, stride_x, stride_channel, channels, kind, size,
        mask, width,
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
