"""The two clocks. Each gives the median in seconds, after warm-up."""

import statistics
import time
from itertools import pairwise

import pyhough
from pyhough.debug.profiling import give_head_start
from pyhough.driver.streams import LEGACY


def _repeats(work, budget):
    """Warm up, and return how many runs fit the budget."""
    for warm_up in range(4):
        start = time.perf_counter()
        work()
        taken = time.perf_counter() - start
        if warm_up and taken > budget / 4:
            break
    return max(3, min(150, int(budget / taken)))


def wall(work, budget=0.15):
    """A host clock around a call that returns its result complete."""
    times = []
    for _ in range(_repeats(work, budget)):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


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
