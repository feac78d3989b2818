"""The benchmark's rows. Each is built when its turn comes, and checks its result first."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.testing import assert_allclose

import pyhough
from benchmarks import clocks, jobs
from pyhough import DeviceArray

upload = DeviceArray.from_host


class Row(NamedTuple):
    clock: Callable
    on_device: Callable
    on_host: Callable | None = None
    opencv: Callable | float | None = None
    """Or its time, where the check has run it and it is too slow to run again."""
    npp: Callable | None = None
    """This and `cupy` prepare a call."""
    cupy: Callable | None = None
    remark: str = ""
    on_pinned: Callable | None = None
    """`on_host`, with the input from `pinned_empty`."""


def pinned(values):
    copy = pyhough.pinned_empty(values.shape, values.dtype)
    copy[...] = values
    return copy


def checked_filter(function, image, want, opencv, npp, cupy, ragged, **tolerance):
    """With `ragged`, the input is a view at an odd address, and the output has an odd width."""
    there = upload(image)[:, 1:] if ragged else upload(image)
    out = function(there)
    assert_allclose(out.numpy()[::7], want[::7], **tolerance)
    if ragged:
        return Row(clocks.gpu, partial(function, there, out=out))
    calls = partial(function, there, out=out), partial(function, image), opencv
    peers = [peer and partial(peer, there) for peer in (npp, cupy)]
    return Row(clocks.gpu, *calls, *peers, on_pinned=partial(function, pinned(image)))


def detector(function, image, opencv, noun):
    there, want = upload(image), function(image, device="cpu")
    assert_allclose(function(there).tolist(), want.tolist(), atol=1e-2)
    calls = partial(function, there), partial(function, image), opencv
    remark = f"{len(want):,} {noun}"
    return Row(clocks.wall, *calls, remark=remark, on_pinned=partial(function, pinned(image)))


def batch(function, stack, clock, opencv, cupy=None):
    """`opencv` takes one image, and runs in a loop."""
    there, together = upload(stack), partial(function, batch=True)
    for image, found in zip(stack, together(stack), strict=True):
        assert np.array_equal(found, function(image))
    images = [there[number] for number in range(len(there))]
    loop = clocks.wall(lambda: ([function(image) for image in images], there.device.synchronize()))
    return Row(
        clock,
        partial(together, there),
        partial(together, stack),
        lambda: [opencv(image) for image in stack],
        cupy=cupy and partial(cupy, there),
        remark=f"{1e6 * loop:,.0f} in a loop",
        on_pinned=partial(together, pinned(stack)),
    )


def all_rows(path, folder):
    """{name: a function that builds the row}, from each file in benchmarks/jobs."""
    rows = {}
    for module in pkgutil.iter_modules(jobs.__path__):
        rows |= importlib.import_module(f"benchmarks.jobs.{module.name}").rows(path, folder)
    return rows
