"""The two clocks. Each gives the median in seconds, after warm-up."""

import statistics
import time
from functools import partial
from itertools import cycle, pairwise

import numpy as np

import pyhough
from pyhough.debug.profiling import give_head_start
from pyhough.driver.streams import LEGACY

SLOW = 0.2
CACHE_BYTES = 256 << 20


def once(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def uncached(work):
    """Have a partial call take turns among copies of its arrays, so that they are in no cache."""
    arrays = [each for each in getattr(work, "args", ()) if isinstance(each, np.ndarray)]
    if not arrays:
        return work
    count = min(CACHE_BYTES // sum(each.nbytes for each in arrays) + 1, 64)
    copies = [
        [each.copy() if isinstance(each, np.ndarray) else each for each in work.args]
        for _ in range(count)
    ]
    calls = cycle([partial(work.func, *each, **work.keywords) for each in copies])
    return lambda: next(calls)()


def _repeats(work, budget):
    """Warm up, and return how many runs fit the budget."""
    taken = [once(work) for _ in range(3)][-1]
    return max(3, min(150, int(budget / taken)))


def wall(work, budget=0.15):
    """Time a call that returns its result complete, by the host's clock. A slow one runs twice."""
    if (first := once(work)) > SLOW and (second := once(work)) > SLOW:
        return min(first, second)
    return statistics.median(once(work) for _ in range(_repeats(work, budget)))


def gpu(work, budget=0.1):
    """CUDA events between calls that are queued back to back on the legacy stream."""
    device = pyhough.Device()
    repeats = _repeats(lambda: (work(), device.synchronize()), budget)
    events = [pyhough.Event() for _ in range(repeats + 1)]
    for _ in events:  # so that the host stays ahead even of the shortest kernels
        give_head_start(device, LEGACY)
    for event in events:
        work()
        event.record()
    return statistics.median(end.seconds_since(start) for start, end in pairwise(events))
