"""libsobel's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes, record
from pyhough.kernels.common import IMAGE_LAYOUT, ImageLayout

EXPORTS = {
    "toGray": Export(
        "libsobel", "toGray",
        "rgb strideImage pitch gray width weights",
        "P q q P i I",
    ),
    "gradientsOfGray": Export(
        "libsobel", "gradientsOfGray",
        "image strideImage pitch out outY width height stripRows limit",
        "P q q P P i i i f",
    ),
    "gradientsOfRgb": Export(
        "libsobel", "gradientsOfRgb",
        "image strideImage pitch out outY width height stripRows limit",
        "P q q P P i i i f",
    ),
    "magnitudeOfGray": Export(
        "libsobel", "magnitudeOfGray",
        "image strideImage pitch out outY width height stripRows limit",
        "P q q P P i i i f",
    ),
    "magnitudeOfRgb": Export(
        "libsobel", "magnitudeOfRgb",
        "image strideImage pitch out outY width height stripRows limit",
        "P q q P P i i i f",
    ),
    "classicOfGray": Export(
        "libsobel", "classicOfGray",
        "image strideImage pitch out outY width height stripRows limit",
        "P q q P P i i i f",
    ),
    "classicOfRgb": Export(
        "libsobel", "classicOfRgb",
        "image strideImage pitch out outY width height stripRows limit",
        "P q q P P i i i f",
    ),
    "edgesOfGray": Export(
        "libsobel", "edgesOfGray",
        "image strideImage pitch out outY width height stripRows limit",
        "P q q P P i i i f",
    ),
    "edgesOfRgb": Export(
        "libsobel", "edgesOfRgb",
        "image strideImage pitch out outY width height stripRows limit",
        "P q q P P i i i f",
    ),
    "sizedGradients": Export(
        "libsobel", "sizedGradients",
        "gray strideImage pitch outX outY width height stripRows aperture reflects",
        "P q q P P i i i i I",
    ),
    "exactMagnitude": Export(
        "libsobel", "exactMagnitude",
        "source image magnitude",
        "P 56s P",
    ),
}


def to_gray(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    rgb: Pointer, stride_image: int, pitch: int, gray: Pointer, width: int, weights: int,
) -> None:
    """Launch: ((w + 15) / 2048, h, n) of 128. Needs: nwh bytes out."""
    run.launch(EXPORTS["toGray"], grid, block, shared, [
        rgb, stride_image, pitch, gray, width, weights,
    ])


def gradients_of_gray(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, out: Pointer, out_y: Pointer,
    width: int, height: int, strip_rows: int, limit: float,
) -> None:
    """Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
    gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
    2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest."""
    run.launch(EXPORTS["gradientsOfGray"], grid, block, shared, [
        image, stride_image, pitch, out, out_y, width, height, strip_rows, limit,
    ])


def gradients_of_rgb(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, out: Pointer, out_y: Pointer,
    width: int, height: int, strip_rows: int, limit: float,
) -> None:
    """Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
    gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
    2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest."""
    run.launch(EXPORTS["gradientsOfRgb"], grid, block, shared, [
        image, stride_image, pitch, out, out_y, width, height, strip_rows, limit,
    ])


def magnitude_of_gray(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, out: Pointer, out_y: Pointer,
    width: int, height: int, strip_rows: int, limit: float,
) -> None:
    """Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
    gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
    2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest."""
    run.launch(EXPORTS["magnitudeOfGray"], grid, block, shared, [
        image, stride_image, pitch, out, out_y, width, height, strip_rows, limit,
    ])


def magnitude_of_rgb(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, out: Pointer, out_y: Pointer,
    width: int, height: int, strip_rows: int, limit: float,
) -> None:
    """Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
    gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
    2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest."""
    run.launch(EXPORTS["magnitudeOfRgb"], grid, block, shared, [
        image, stride_image, pitch, out, out_y, width, height, strip_rows, limit,
    ])


def classic_of_gray(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, out: Pointer, out_y: Pointer,
    width: int, height: int, strip_rows: int, limit: float,
) -> None:
    """Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
    gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
    2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest."""
    run.launch(EXPORTS["classicOfGray"], grid, block, shared, [
        image, stride_image, pitch, out, out_y, width, height, strip_rows, limit,
    ])


def classic_of_rgb(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, out: Pointer, out_y: Pointer,
    width: int, height: int, strip_rows: int, limit: float,
) -> None:
    """Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
    gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
    2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest."""
    run.launch(EXPORTS["classicOfRgb"], grid, block, shared, [
        image, stride_image, pitch, out, out_y, width, height, strip_rows, limit,
    ])


def edges_of_gray(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, out: Pointer, out_y: Pointer,
    width: int, height: int, strip_rows: int, limit: float,
) -> None:
    """Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
    gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
    2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest."""
    run.launch(EXPORTS["edgesOfGray"], grid, block, shared, [
        image, stride_image, pitch, out, out_y, width, height, strip_rows, limit,
    ])


def edges_of_rgb(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, out: Pointer, out_y: Pointer,
    width: int, height: int, strip_rows: int, limit: float,
) -> None:
    """Launch: ((w + 15) / kStripColumns, h / stripRows, n) of 32. Needs: nwh bytes out; for
    gradients, nwh int16 in each of `out` and `outY`. Only edges reads `limit`, which is
    2040 x the threshold. Any stripRows is right, and 2 to 12 are fastest."""
    run.launch(EXPORTS["edgesOfRgb"], grid, block, shared, [
        image, stride_image, pitch, out, out_y, width, height, strip_rows, limit,
    ])


def sized_gradients(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    gray: Pointer, stride_image: int, pitch: int, out_x: Pointer, out_y: Pointer,
    width: int, height: int, strip_rows: int, aperture: int, reflects: int,
) -> None:
    """Launch: (w / kSliderColumns, h / stripRows, n) of 32. Needs: nwh int16 in each of `outX`
    and `outY`; int32 for an aperture of 7."""
    run.launch(EXPORTS["sizedGradients"], grid, block, shared, [
        gray, stride_image, pitch, out_x, out_y, width, height, strip_rows, aperture,
        reflects,
    ])


def exact_magnitude(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, image: ImageLayout, magnitude: Pointer,
) -> None:
    """Launch: (w / 128, h, n) of 128. Needs: elements aligned to their size; nwh floats out."""
    run.launch(EXPORTS["exactMagnitude"], grid, block, shared, [
        source, record(image, IMAGE_LAYOUT), magnitude,
    ])
