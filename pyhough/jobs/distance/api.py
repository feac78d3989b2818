"""The Euclidean distance transform."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyhough.engine.execute import execute
from pyhough.engine.request import DeviceChoice, Job, Output, Request
from pyhough.errors import InputError
from pyhough.jobs.distance import gpu, reference
from pyhough.jobs.distance.plan import Distance
from pyhough.pictures import arguments
from pyhough.pictures.arguments import Array
from pyhough.pictures.limits import check_volume_size
from pyhough.pictures.ranges import ValueRange, rule_for

_DISTANCE = Job(
    ("mask",),
    gpu.transform,
    reference.transform,
    takes_stacks=True,
)
_FLOAT32, _UINT32 = np.dtype(np.float32), np.dtype(np.uint32)
TARGETS = ("nonzero", "zero", "other_label")
Sampling = float | Sequence[float] | None


def _checked_sampling(sampling: Any, axes: int) -> tuple[float, ...]:
    steps = list(sampling) if np.iterable(sampling) else [sampling] * axes
    if len(steps) != axes:
        each = "three as (z, y, x)" if axes == 3 else "two as (y, x)"
        raise InputError(f"sampling must be one spacing, or {each}, not {sampling!r}")
    return tuple(arguments.positive(step, "sampling") for step in steps)


def _check_combination(settings: Distance) -> None:
    if settings.squared and settings.sampling:
        raise InputError("squared distances are integers, so they cannot take a sampling")
    if settings.squared and settings.is_signed:
        raise InputError("squared distances are unsigned integers, so they cannot be signed")
    if settings.is_signed and settings.to_other_label:
        raise InputError("a signed map has two sides, so it cannot go with to='other_label'")
    if settings.edge_threshold is not None and (settings.is_volume or settings.to_other_label):
        raise InputError(
            "edge_threshold finds the edges of a photo, and not of a volume or of labels"
        )


def _checked_input(mask: Any, settings: Distance, value_range: ValueRange, batch: bool) -> Array:
    if settings.edge_threshold is not None:
        return arguments.image(mask, "mask", batch)
    if value_range is not None:
        raise InputError("a mask is zero or not, so value_range needs an edge_threshold")
    values = arguments.array(arguments.as_meant(mask), "mask")
    shape = values.shape[1:] if batch else values.shape
    if settings.is_volume:
        if len(shape) != 3:
            wanted = (
                "with batch=True, volumes must be (n, d, h, w)"
                if batch
                else "a volume must be (d, h, w)"
            )
            raise InputError(f"{wanted}, not {values.shape}")
        check_volume_size("the volume", shape)
    elif len(shape) == 3 and shape[2] not in ((1,) if settings.to_other_label else (1, 3, 4)):
        allowed = "(h, w)" if settings.to_other_label else "(h, w), (h, w, 3) or (h, w, 4)"
        advice = "for a volume, pass volume=True" + (
            ", and for a stack of images, batch=True" if not batch else ""
        )
        raise InputError(f"mask must be {allowed}, not {shape}; {advice}")
    else:
        values = arguments.image(values, "mask", batch)
    if settings.to_other_label and values.dtype.kind == "f":
        raise InputError(f"labels must be integers, not {values.dtype}")
    return values


def distance_transform(
    mask: Any,
    *,
    to: str = "nonzero",
    volume: bool = False,
    signed: bool = False,
    squared: bool = False,
    return_indices: bool = False,
    sampling: Sampling = None,
    edge_threshold: float | None = None,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    out: Any = None,
    stream: Any = None,
) -> Any:
    """Return each pixel's exact distance to the nearest NONZERO one, as float32, or infinity.

    That is the opposite of SciPy and OpenCV, which measure to the zeros; to="zero" gives theirs.

    mask: (h, w), of any type.
    volume: the mask is (d, h, w), and distances cross its slices.
    to: the sites. "nonzero", "zero", or "other_label": for each nonzero pixel of an integer image,
        the pixels with another value. Zeros then stay 0.
    signed: on the sites, give minus the distance to the nearest pixel that is no site.
    squared: give uint32 squares, with the type's maximum for no site.
    return_indices: add the nearest site's place, as int32 of (2, h, w) or (3, d, h, w), or -1.
    sampling: the spacing: one number, (y, x) or (z, y, x). Distances are in its unit.
    edge_threshold, value_range: the input is a photo, and its `edges` with these are the mask.
    batch, device, out, stream: as for every job; see help(pyhough).

    >>> distance_transform(np.array([[1, 0, 0], [0, 0, 0]]), squared=True).tolist()
    [[0, 1, 4], [1, 2, 5]]
    >>> distance_transform(np.array([[1, 1, 0, 0]]), signed=True).tolist()
    [[-2.0, -1.0, 1.0, 2.0]]
    """
    to, batch = arguments.choice(to, "to", TARGETS), arguments.flag(batch, "batch")
    axes = 3 if arguments.flag(volume, "volume") else 2
    settings = Distance(
        to_zero=to == "zero",
        squared=arguments.flag(squared, "squared"),
        with_indices=arguments.flag(return_indices, "return_indices"),
        sampling=None if sampling is None else _checked_sampling(sampling, axes),
        edge_threshold=None
        if edge_threshold is None
        else arguments.number(edge_threshold, "edge_threshold", 0, 1),
        is_volume=axes == 3,
        is_signed=arguments.flag(signed, "signed"),
        to_other_label=to == "other_label",
    )
    _check_combination(settings)
    mask = _checked_input(mask, settings, value_range, batch)
    size = mask.shape[batch : batch + axes]
    outputs: tuple[Output, ...] = (("distance", size, _UINT32 if settings.squared else _FLOAT32),)
    if settings.with_indices:
        name = "spaced_indices" if settings.sampling else "indices"
        outputs += ((name, (axes, *size), np.dtype(np.int32)),)
    rule = None if edge_threshold is None else rule_for([mask], value_range)
    request = Request(
        _DISTANCE,
        (mask,),
        (settings,),
        outputs,
        rule=rule,
        batch=batch,
        device=device,
        out=out,
        stream=stream,
    )
    return execute(request)
