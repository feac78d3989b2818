"""`value_range`: running a job on pictures that are first brought to 8 bits."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.core import arguments, convert, ranges
from pyhough.core.arguments import Array
from pyhough.core.job import Job
from pyhough.core.ranges import GUESS, Rule, ValueRange
from pyhough.errors import Notice

Call = tuple[Job, tuple[Array, ...], tuple[Any, ...]]
"""The first three arguments of `compute`."""
_SAMPLE_STEP = 16


def _after_scaling(work: Callable[..., Any], views: int, *, stacked: bool) -> Callable[..., Any]:
    @wraps(work)
    def scale_and_work(queue: Any, *given: Any, **keywords: Any) -> Any:
        images, rule, rest = given[:views], given[views], given[views + 1 :]
        stacks = convert.scaled(queue, images if stacked else [a[None] for a in images], rule)
        return work(
            queue, *(stacks if stacked else [stack[0] for stack in stacks]), *rest, **keywords
        )

    return scale_and_work


def _without_rule(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda first, _rule, *settings: function(first, *settings)


@cache
def _scaling(job: Job) -> Job:
    """The same job, with a Rule as its first setting."""
    views = len(job.inputs)

    def reference(*given: Any, **keywords: Any) -> Any:
        images = ranges.scaled(given[:views], given[views])
        return job.reference(*images, *given[views + 1 :], **keywords)

    return replace(
        job,
        reference=reference,
        enqueue=job.enqueue and _after_scaling(job.enqueue, views, stacked=False),
        enqueue_stack=job.enqueue_stack and _after_scaling(job.enqueue_stack, views, stacked=True),
        direct=job.direct and _after_scaling(job.direct, views, stacked=False),
        report_bytes=job.report_bytes and _without_rule(job.report_bytes),
        finish=job.finish and _without_rule(job.finish),
        finish_stack=job.finish_stack and _without_rule(job.finish_stack),
        halo=None,  # a strip lacks the whole picture's extremes
    )


def rule_of(value_range: ValueRange) -> Rule:
    return GUESS if value_range is None else ranges.checked_rule(value_range)


def as_seen(image: Any, value_range: ValueRange) -> NDArray[np.uint8]:
    """One picture on the host, in 8 bits as a detector scales it."""
    host = np.asarray(arguments.image(image, value_range=value_range))
    return ranges.scaled([host], rule_of(value_range))[0]


def for_detector(
    job: Job, images: tuple[Array, ...], settings: tuple[Any, ...], value_range: ValueRange
) -> Call:
    """For a job that looks at what a picture shows. With no range, it is guessed."""
    if value_range is None and images[0].dtype.itemsize == images[-1].dtype.itemsize == 1:
        return job, images, settings
    return _scaling(job), images, (rule_of(value_range), *settings)


def for_filter(
    job: Job, image: Array, settings: tuple[Any, ...], value_range: ValueRange, batch: bool
) -> Call:
    """For a job whose values depend on the scale. With no range, the type alone sets it."""
    if value_range is not None:
        return _scaling(job), (image,), (ranges.checked_rule(value_range), *settings)
    if image.dtype.itemsize > 1 and isinstance(image, np.ndarray) and image.size:
        _notice_flattening(image if batch else image[None])
    return job, (image,), settings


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
