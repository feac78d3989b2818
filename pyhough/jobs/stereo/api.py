"""Belief-propagation stereo."""

from collections.abc import Sequence
from typing import Any, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from pyhough.core import arguments
from pyhough.core.dispatch import compute
from pyhough.core.hints import DeviceChoice, GpuArray, Out, PictureAnywhere, PictureOnGpu
from pyhough.core.job import Job
from pyhough.core.ranges import ValueRange
from pyhough.core.scaling import for_detector
from pyhough.driver.array import DeviceArray
from pyhough.errors import InputError
from pyhough.jobs.stereo import gpu, reference
from pyhough.jobs.stereo.plan import PRECISIONS, PRESETS, Stereo, check_precision, level_shapes
from pyhough.kernels.libstereo import MAX_DISPARITIES

_STEREO = Job(("left", "right"), reference.stereo, gpu.stereo)
_FLOAT32 = np.dtype(np.float32)
MOST_LEVELS = 16


def _schedule(levels: Any, iterations: Any, usual: tuple[int, ...]) -> tuple[int, ...]:
    if levels is not None:
        levels = arguments.integer(levels, "levels", 1, MOST_LEVELS)
    if np.iterable(iterations):
        usual = tuple(arguments.integer(n, "iterations", 1, 1000) for n in iterations)
        if not 1 <= len(usual) <= MOST_LEVELS or levels not in (None, len(usual)):
            expected = levels or f"1 to {MOST_LEVELS}"
            raise InputError(f"iterations lists {len(usual)} levels, not {expected}")
    elif iterations is not None:
        usual = (arguments.integer(iterations, "iterations", 1, 1000),) * len(usual)
    return (usual + usual[-1:] * MOST_LEVELS)[:levels] if levels else usual


class _Model(TypedDict, total=False):
    preset: str
    precision: str
    subpixel: bool
    check: bool
    levels: int | None
    iterations: int | Sequence[int] | None
    weight: float | None
    data_cap: float | None
    smooth_cap: float | None
    sigma: float


class _OnGpu(_Model, PictureOnGpu):
    pass


class _Anywhere(_Model, PictureAnywhere):
    pass


@overload
def stereo(
    left: GpuArray, right: Any, disparities: int, *, out: None = ..., **options: Unpack[_OnGpu]
) -> DeviceArray: ...
@overload
def stereo(
    left: Any, right: GpuArray, disparities: int, *, out: None = ..., **options: Unpack[_OnGpu]
) -> DeviceArray: ...
@overload
def stereo(
    left: Any, right: Any, disparities: int, *, out: None = ..., **options: Unpack[_Anywhere]
) -> NDArray[np.float32]: ...
@overload
def stereo(
    left: Any, right: Any, disparities: int, *, out: Out, **options: Unpack[_Anywhere]
) -> Out: ...
def stereo(
    left: Any,
    right: Any,
    disparities: int,
    *,
    preset: str = "accurate",
    precision: str = "uint8",
    subpixel: bool = False,
    check: bool = False,
    levels: int | None = None,
    iterations: int | Sequence[int] | None = None,
    weight: float | None = None,
    data_cap: float | None = None,
    smooth_cap: float | None = None,
    sigma: float = 0,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """The (h, w) float32 disparity of a rectified pair: left (x, y) matches right (x - d, y).

    d runs from 0 to `disparities` - 1. `preset` is "accurate" or "classic". `precision` is the
    messages' type: "uint8" (tuned), "float16" or "float32". `subpixel` interpolates, and `check`
    gives NaN where the two views disagree. The other options override the preset: `iterations` is
    one count, or one for each level from the finest, and `sigma` smooths the images first.
    `value_range` is (black, white), or "auto" for both views' extremes; by default it is guessed.

    >>> scene = np.random.default_rng(0).integers(0, 256, (20, 43), np.uint8)
    >>> float(stereo(scene[:, :40], scene[:, 3:], 8)[10, 20])
    3.0
    """
    left = arguments.image(left, "left", batch, value_range)
    right = arguments.image(right, "right", batch, value_range)
    if batch and len(left) != len(right):
        raise InputError(f"left has {len(left)} images and right has {len(right)}")
    height, width = arguments.size_of(left, batch)
    other_height, other_width = arguments.size_of(right, batch)
    if (height, width) != (other_height, other_width):
        raise InputError(
            f"left is {width}x{height} and right is {other_width}x{other_height}; "
            "they must have the same size"
        )
    disparities = arguments.integer(disparities, "disparities", 2, MAX_DISPARITIES)
    usual = PRESETS[arguments.choice(preset, "preset", PRESETS)]
    precision = arguments.choice(precision, "precision", PRECISIONS)
    schedule = _schedule(levels, iterations, usual.iterations)
    own_weight = weight is not None
    weight = arguments.number(weight, "weight", 1e-6, 1e6) if own_weight else usual.weight
    if smooth_cap is None:
        smooth_cap = usual.smooth_cap or disparities / 7.5
        if precision == "uint8" and not own_weight:  # the preset's own cap may saturate
            smooth_cap = min(smooth_cap, 255 * weight)
    model = Stereo(
        disparities,
        precision,
        usual.census,
        schedule[: len(level_shapes(height, width, len(schedule)))],
        weight,
        usual.data_cap if data_cap is None else min(arguments.number(data_cap, "data_cap", 0), 255),
        min(arguments.number(smooth_cap, "smooth_cap", 0), MAX_DISPARITIES),
        arguments.number(sigma, "sigma", 0, 20),
        arguments.flag(subpixel, "subpixel"),
        arguments.flag(check, "check"),
    )
    check_precision(model)
    outputs = (("disparity", (height, width), _FLOAT32),)
    call = for_detector(_STEREO, (left, right), (model,), value_range)
    return compute(*call, outputs, device, out, stream, batch)
