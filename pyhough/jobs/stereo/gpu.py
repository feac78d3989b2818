"""Stereo: prepare the views, propagate beliefs in the chosen precision, and check the result."""

import numpy as np

from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.driver.library import Export
from pyhough.jobs.filters import gpu as filters
from pyhough.jobs.stereo import gpu_packed as stereo_packed
from pyhough.jobs.stereo import gpu_plain as stereo_plain
from pyhough.jobs.stereo.plan import Stereo, gaussian_taps
from pyhough.runtime.run import Run

SMOOTH_ACROSS = Export(
    "libstereo",
    "smoothAcross",
    "const u8* gray, i64 pitch, i32 width, const i32* taps, i32 radius, u16* across",
)
SMOOTH_DOWN = Export(
    "libstereo",
    "smoothDown",
    "const u16* across, i32 width, i32 height, const i32* taps, i32 radius, u8* smooth",
)
DESCRIBE_VIEWS = Export(
    "libstereo",
    "describeViews",
    "const u8* left, i64 leftPitch, const u8* right, i64 pitch, i32 width, i32 height, u32 census, "
    "u32 mirrored, u32 rightPitch, u32* leftFeatures, u32* rightFeatures, u8* rightGray",
)
CROSS_CHECK = Export(
    "libstereo", "crossCheck", "float* disparity, const float* mirroredRight, i32 width"
)
_THREADS, _RIGHT_PADDING = 128, 512


def _gray(run: Run, name: str, image: DeviceArray, taps: DeviceArray | None) -> DeviceArray:
    height, width = image.shape[:2]
    if image.ndim == 2 and image.dtype == np.uint8 and image.strides[1] == 1:
        gray = image
    else:
        gray = run.scratch(f"{name}_gray", (height, width), np.uint8)
        filters.gray(run, image, "bt601", gray)
    if taps is None:
        return gray
    across = run.scratch("across", (height, width), np.uint16)
    smooth = run.scratch(f"{name}_gray", (height, width), np.uint8)
    grid, radius = (blocks(width, _THREADS), height), taps.size // 2
    run.launch(SMOOTH_ACROSS, grid, _THREADS, gray, gray.strides[0], width, taps, radius, across)
    run.launch(SMOOTH_DOWN, grid, _THREADS, across, width, height, taps, radius, smooth)
    return smooth


def _solve(
    run: Run,
    left: DeviceArray,
    right: DeviceArray,
    taps: DeviceArray | None,
    model: Stereo,
    disparity: DeviceArray,
) -> None:
    height, width = disparity.shape
    path = stereo_packed if model.precision == "uint8" else stereo_plain
    right_pitch = 4 * blocks(_RIGHT_PADDING + width + 4, 4)
    sizes = path.buffer_sizes(height, width, model) | {
        "left_features": 4 * height * width,
        "right_features": 4 * height * right_pitch,
        "right_bytes": height * right_pitch,
        "from_right": 4 * height * width * model.check,
    }
    run.require(sizes, f"stereo on {width}x{height} pixels with {model.disparities} disparities")
    buffers = {name: run.scratch(name, size, np.uint8) for name, size in sizes.items() if size}
    features = buffers["left_features"], buffers["right_features"], buffers["right_bytes"]
    left, right = _gray(run, "left", left, taps), _gray(run, "right", right, taps)

    for mirrored in range(1 + model.check):
        first, second = (right, left) if mirrored else (left, right)
        run.launch(
            DESCRIBE_VIEWS, (blocks(right_pitch, _THREADS), height, 2), _THREADS,
            first, first.strides[0], second, second.strides[0], width, height, model.census,
            mirrored, right_pitch, *features,
        )  # fmt: skip
        if mirrored:
            from_right = run.scratch("from_right", (height, width), np.float32)
            path.propagate(run, buffers, right_pitch, model, from_right, show_levels=False)
            grid = blocks(width, _THREADS), height
            run.launch(CROSS_CHECK, grid, _THREADS, disparity, from_right, width)
        else:
            path.propagate(run, buffers, right_pitch, model, disparity, show_levels=True)
            run.stage("level0", disparity)


def stereo(
    run: Run, left: DeviceArray, right: DeviceArray, model: Stereo, disparity: DeviceArray
) -> None:
    taps = run.table("taps", gaussian_taps(model.sigma)) if model.sigma else None
    run.replay(_solve, left, right, taps, model, disparity)
