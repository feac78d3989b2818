"""`region`: running a detector on the part of its pictures that a mask marks."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, wraps
from typing import Any

import numpy as np

from pyhough.core import arguments
from pyhough.core.arguments import Array
from pyhough.core.job import Job
from pyhough.core.scaling import Call
from pyhough.driver.array import DeviceArray
from pyhough.errors import InputError


def checked(region: Any, image: Array, batch: bool) -> Array | None:
    """One mask, which serves every image of a batch."""
    if region is None:
        return None
    mask, size = arguments.array(region, "region"), arguments.size_of(image, batch)
    if mask.shape[:2] != size or mask.shape[2:] not in ((), (1,), (3,), (4,)):
        whose = "one image's" if batch else "the image's"
        raise InputError(f"region must be a mask of {whose} size, {size}, not {mask.shape}")
    return arguments.mask(mask, "region")


def _by_keyword(work: Callable[..., Any], place: int) -> Callable[..., Any]:
    @wraps(work)
    def work_within(*given: Any) -> Any:
        return work(*given[:place], *given[place + 1 :], region=given[place])

    return work_within


@cache
def _with_region(job: Job) -> Job:
    """The same job, with a second input, which its functions get as the keyword `region`."""
    return replace(
        job,
        inputs=(*job.inputs, "region"),
        reference=_by_keyword(job.reference, 1),
        enqueue=job.enqueue and _by_keyword(job.enqueue, 2),
        enqueue_stack=job.enqueue_stack and _by_keyword(job.enqueue_stack, 2),
        direct=job.direct and _by_keyword(job.direct, 2),
    )


def within(call: Call, region: Array | None, batch: bool) -> Call:
    if region is None:
        return call
    job, (image,), settings = call
    if batch and isinstance(region, DeviceArray):
        region = region.restrided(region.pointer, (len(image), *region.shape), (0, *region.strides))
    elif batch:
        region = np.broadcast_to(region, (len(image), *region.shape))
    return _with_region(job), (image, region), settings
