"""`value_range`: the rule, if any, by which a job's pictures are first brought to 8 bits."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import Notice
from pyhough.pictures import arguments, ranges
from pyhough.pictures.arguments import Array
from pyhough.pictures.ranges import GUESS, Rule, ValueRange

_SAMPLE_STEP = 16


def rule_of(value_range: ValueRange) -> Rule:
    return GUESS if value_range is None else ranges.checked_rule(value_range)


def as_seen(image: Any, value_range: ValueRange) -> NDArray[np.uint8]:
    """One picture on the host, in 8 bits as a detector scales it."""
    host = np.asarray(arguments.image(image, value_range=value_range))
    return ranges.scaled([host], rule_of(value_range))[0]


def detector_rule(
    images: Sequence[Array], value_range: ValueRange, is_deep: bool = False
) -> Rule | None:
    """A detector looks at what a picture shows, so a range that is not given is guessed."""
    if value_range is None and images[0].dtype.itemsize == images[-1].dtype.itemsize == 1:
        return None
    return rule_of(value_range)._replace(is_deep=is_deep)


def filter_rule(image: Array, value_range: ValueRange, batch: bool) -> Rule | None:
    """A filter's values depend on the scale, so with no range, the type alone sets it."""
    if value_range is not None:
        return ranges.checked_rule(value_range)
    if image.dtype.itemsize > 1 and isinstance(image, np.ndarray) and image.size:
        _notice_flattening(image if batch else image[None])
    return None


def _notice_flattening(stack: NDArray[Any]) -> None:
    colours = stack[..., :3] if stack.ndim == 4 else stack
    usual = (0, 1) if stack.dtype.kind == "f" else (0, 65535)

    def guess(values: NDArray[Any]) -> tuple[float, Sequence[float]]:
        _, high = ranges.extremes([values])
        return high, ranges.guessed_range(stack.dtype, high)

    # For 16 bits, one bright pixel among a few settles it.
    if usual[1] > 1 and guess(colours[:, ::_SAMPLE_STEP, ::_SAMPLE_STEP])[1] == usual:
        return
    high, likely = guess(colours)
    if high > 0 and likely != usual:
        white = round(likely[0] + likely[1])
        warnings.warn(
            f"the image is {stack.dtype} within 0 to {white}, and is flattened, since {usual[1]} "
            f"counts as white; pass value_range=(0, {white}) or value_range='auto'",
            Notice,
            4,
        )
