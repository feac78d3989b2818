"""Timing a kernel. Each launch starts from the same data."""

import statistics
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from pyhough import observe
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device
from pyhough.arrays.streams import Event
from pyhough.debug.profiling import give_head_start
from pyhough.driver import memory
from pyhough.driver.streams import LEGACY
from pyhough.runner.answers import same_bytes
from pyhough.runner.trial import Loaded, Outputs, Trial


def _microseconds(device: Device, work: Callable[[], None]) -> float:
    start, end = Event(device), Event(device)
    give_head_start(device, LEGACY)
    start.record()
    work()
    end.record()
    return 1e6 * end.seconds_since(start)


def _beyond_the_cache(device: Device) -> DeviceArray:
    return DeviceArray(max(4 * device.attribute("L2_CACHE_SIZE"), 1 << 20), device=device)


@cache
def copy_rate(device: Device) -> float:
    """Return the GB/s of a large copy on this GPU, with its reads and its writes."""
    source, target = _beyond_the_cache(device), _beyond_the_cache(device)
    copy = partial(memory.copy, target.pointer, source.pointer, source.size, LEGACY)
    with device:
        return 2e-3 * source.size / min(_microseconds(device, copy) for _ in range(5))


def _warm_up(trial: Trial, loaded: Loaded) -> list[tuple[DeviceArray, DeviceArray]]:
    """Launch once. Return each array or variable that this changed, with an earlier copy."""
    module = loaded.kernel.module
    arrays = [*loaded.arrays.values(), *map(module.variable, module.variable_symbols())]
    before = [array.numpy() for array in arrays]
    trial.launch(loaded)
    return [
        (array, DeviceArray.from_host(values, array.device))
        for array, values in zip(arrays, before, strict=True)
        if not same_bytes(array.numpy(), values)
    ]


def measure(trial: Trial, repeat: int, is_cold: bool) -> tuple[dict[str, Any], Outputs]:
    """Return the times, and the outputs of the last launch."""
    device, times = trial.kernel.device, []
    with observe.only(), device:
        loaded = trial.load()
        changed = _warm_up(trial, loaded)
        evictor = _beyond_the_cache(device) if is_cold else None
        for _ in range(repeat):
            if trial.kernel.module.hides_variables:  # Only a fresh module has their first values.
                del loaded
                loaded, changed = trial.load(), []
            for array, pristine in changed:
                memory.copy(array.pointer, pristine.pointer, array.nbytes, LEGACY)
            if evictor:
                memory.fill(evictor.pointer, 0, evictor.size, LEGACY)
            times.append(_microseconds(device, partial(trial.launch, loaded)))
        figures = {"repeat": repeat, "median_us": statistics.median(times), "min_us": min(times)}
        if size := trial.inputs.bytes_to_move():
            figures |= {
                "gb_per_s": 1e-3 * size / figures["median_us"],
                "copy_gb_per_s": copy_rate(device),
            }
        return figures, loaded.read(trial.inputs.outputs)
