"""The benchmark's rows for pyhough/jobs/count."""

from functools import partial

import cv2
import numpy as np

import pyhough
from benchmarks import clocks, peers, workloads
from benchmarks.rows import Row, batch, pinned, upload
from pyhough.engine.execute import execute
from pyhough.engine.request import Job, Request
from pyhough.jobs.count import gpu


def count(mask, ragged=False):
    there = upload(mask)[:, ragged:]
    assert pyhough.count_nonzero(there) == np.count_nonzero(mask[:, ragged:])

    # The public call also waits for the count, which the GPU clock is not to include.
    job = Job(("array",), gpu.count_nonzero, None, takes_stacks=True)
    outputs, total = (("count", (8,), np.dtype("u1")),), pyhough.DeviceArray(8)
    launch = partial(execute, Request(job, (there,), (), outputs, out=total))

    if ragged:
        return Row(clocks.gpu, launch)
    return Row(
        clocks.gpu,
        launch,
        partial(pyhough.count_nonzero, mask),
        partial(cv2.countNonZero, mask),
        partial(peers.npp_count, there),
        partial(peers.cupy_count, there),
        f"{1e6 * clocks.wall(partial(pyhough.count_nonzero, there)):.0f} µs by the wall clock",
        partial(pyhough.count_nonzero, pinned(mask)),
    )


def rows(path, folder):
    return {
        "count_nonzero 8192²": lambda: count(workloads.mask(path, "8192²")),
        "count_nonzero 8192² ragged": lambda: count(workloads.mask(path, "8192²"), ragged=True),
        "count_nonzero 4K": lambda: count(workloads.mask(path, "4K")),
        "count_nonzero tiles": lambda: batch(
            pyhough.count_nonzero,
            workloads.tiles(path),
            clocks.wall,
            cv2.countNonZero,
            peers.cupy_count_each,
        ),
    }
