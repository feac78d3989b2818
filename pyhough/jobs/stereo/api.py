"""Belief-propagation stereo."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyhough.engine.execute import execute, execute_each
from pyhough.engine.request import DeviceChoice, Job, Output
from pyhough.errors import InputError, Notice
from pyhough.jobs.stereo import gpu, reference
from pyhough.jobs.stereo.plan import PRECISIONS, PRESETS, Stereo, check_precision
from pyhough.jobs.stereo.survey import FALLBACK_RANGE, Pair, surveys
from pyhough.kernels.common import MAX_SIDE
from pyhough.kernels.libstereo import MAX_DISPARITIES
from pyhough.pictures import arguments
from pyhough.pictures.ranges import ValueRange

_STEREO = Job(("left", "right"), gpu.stereo, reference.stereo)
_FLOAT32, _UINT8 = np.dtype(np.float32), np.dtype(np.uint8)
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


def checked_pair(
    left: Any,
    right: Any,
    value_range: ValueRange,
    device: DeviceChoice,
    stream: Any = None,
    batch: bool = False,
) -> Pair:
    left = arguments.image(left, "left", batch)
    right = arguments.image(right, "right", batch)
    if batch and len(left) != len(right):
        raise InputError(f"left has {len(left)} images and right has {len(right)}")
    height, width = arguments.size_of(left, batch)
    other_height, other_width = arguments.size_of(right, batch)
    if (height, width) != (other_height, other_width):
        raise InputError(
            f"left is {width}x{height} and right is {other_width}x{other_height}; "
            "they must have the same size"
        )
    return Pair(left, right, value_range, device, stream, bool(batch))


def _notice_excess(low: int, count: int, width: int) -> None:
    if low + count > width or low <= -width:
        warnings.warn(
            f"the range {low} to {low + count - 1} is wider than the views, of {width} pixels",
            Notice,
            3,
        )


def _found_ranges(pair: Pair, low: int) -> list[int]:
    pair.refuse_capture("with no `disparities`, the host must read the range")
    counts = []
    for survey in surveys(pair, low):
        counts.append(survey.searched())
        for doubt in survey.doubts():
            warnings.warn(doubt, Notice, 3)
    return counts or [FALLBACK_RANGE]


def stereo(
    left: Any,
    right: Any,
    disparities: int | None = None,
    *,
    min_disparity: int = 0,
    align: bool = False,
    return_confidence: bool = False,
    min_confidence: int = 0,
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
    """Return a rectified pair's (h, w) float32 disparity d: left (x, y) matches right (x - d, y).

    left, right: images of one size: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    disparities: how many whole pixels to search. None finds a number that covers the scene, and
        waits for the GPU to do so.
    min_disparity: the first of them, which may be negative.
    align: first move the right view's rows into line, where they are up to about three apart.
    return_confidence: also give an (h, w) uint8 array. It ranks the pixels, and is no probability.
    min_confidence: give NaN where the confidence is lower. 64 drops occlusions and blank regions.
    preset: "accurate"; "fast", which is its first solve alone; or "classic".
    precision: the messages' type: "uint8" (tuned), "float16" or "float32".
    subpixel: give fractions of a pixel.
    check: give NaN where the two views disagree.
    levels, iterations, weight, data_cap, smooth_cap: override the preset. `iterations` is one
        count, or one for each level from the finest.
    sigma: smooth the images first, in pixels.
    value_range: (black, white), or "auto" for both views' extremes. By default it is guessed.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> scene = np.random.default_rng(0).integers(0, 256, (20, 43), np.uint8)
    >>> float(stereo(scene[:, :40], scene[:, 3:], 8)[10, 20])
    3.0
    """
    pair = checked_pair(left, right, value_range, device, stream, batch)
    usual = PRESETS[arguments.choice(preset, "preset", PRESETS)]
    gives_confidence = arguments.flag(return_confidence, "return_confidence")
    least_confidence = arguments.integer(min_confidence, "min_confidence", 0, 255)
    own_weight = weight is not None
    model = Stereo(
        disparities=2,
        precision=arguments.choice(precision, "precision", PRECISIONS),
        guided=usual.guided,
        cleans=usual.cleans,
        iterations=_schedule(levels, iterations, usual.iterations),
        weight=arguments.number(weight, "weight", 1e-6, 1e6) if own_weight else usual.weight,
        data_cap=usual.data_cap
        if data_cap is None
        else min(arguments.number(data_cap, "data_cap", 0), 255),
        smooth_cap=0 if smooth_cap is None else arguments.number(smooth_cap, "smooth_cap", 0),
        sigma=arguments.number(sigma, "sigma", 0, 20),
        subpixel=arguments.flag(subpixel, "subpixel"),
        check=arguments.flag(check, "check"),
        min_disparity=arguments.integer(min_disparity, "min_disparity", -MAX_SIDE, MAX_SIDE),
        align=arguments.flag(align, "align"),
        confidence=gives_confidence or least_confidence > 0,
        least_confidence=least_confidence,
        hides_confidence=not gives_confidence,
    ).on(*pair.shape)

    def model_for(count: int) -> Stereo:
        cap = model.smooth_cap
        if smooth_cap is None:
            cap = usual.smooth_cap or count / 7.5
            if precision == "uint8" and not own_weight:  # The preset's own cap may saturate.
                cap = min(cap, 255 * model.weight)
        whole = model._replace(disparities=count, smooth_cap=min(cap, MAX_DISPARITIES))
        check_precision(whole)
        return whole

    if disparities is None:
        counts = _found_ranges(pair, model.min_disparity)
    else:
        counts = [arguments.integer(disparities, "disparities", 2, MAX_DISPARITIES)]
        _notice_excess(model.min_disparity, counts[0], pair.shape[1])
    outputs: tuple[Output, ...] = (("disparity", pair.shape, _FLOAT32),)
    if gives_confidence:
        outputs += (("confidence", pair.shape, _UINT8),)
    request = pair.request(_STEREO, (model_for(counts[0]),), outputs, out)
    if len(set(counts)) == 1:
        return execute(request)
    return execute_each(request, [(model_for(count),) for count in counts])
