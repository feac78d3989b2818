"""Event times of kernels and copies, as a table and as a trace for Perfetto."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TextIO

from pyhough.arrays.array import DeviceArray
from pyhough.arrays.copies import Copy
from pyhough.arrays.device import Device
from pyhough.arrays.streams import Event
from pyhough.driver.graph import Graph
from pyhough.driver.launch import Launch
from pyhough.engine import library
from pyhough.engine.grids import in_words
from pyhough.errors import CudaError
from pyhough.files.atomic import write_atomically
from pyhough.kernels import libdebug
from pyhough.observe import Call, Mode, Observer, only, watch
from pyhough.paths import FilePath

_HEAD_START_CYCLES = 300_000
_TRANSFERS = {"cuMemcpyHtoDAsync": "upload", "cuMemcpyDtoHAsync": "download"}


def give_head_start(device: Device, stream: int) -> None:
    """Keep the stream busy while the host queues a launch between two events."""
    with device:
        idle = libdebug.EXPORTS["idle"]
        library.launch_of(idle, device, 1, 1, 0, [_HEAD_START_CYCLES]).issue(stream)


class Span(NamedTuple):
    """One kernel, copy or fill. Times are in seconds, and `size` is the bytes moved."""

    name: str
    gpu: int
    start: float
    duration: float
    size: int
    details: dict[str, Any]


def _describe(call: Call) -> tuple[str, int, dict[str, str]]:
    subject = call.subject
    if isinstance(subject, Copy):
        return f"{_TRANSFERS[call.name]} {subject.array.name}", subject.host.nbytes, {}
    if isinstance(subject, DeviceArray):
        return f"zero {subject.name}", subject.nbytes, {}
    if isinstance(subject, Graph):
        return f"graph of {subject.name}", 0, {}
    kernel, (x, y, z) = subject.kernel, subject.block
    details = {
        "grid": in_words(subject.grid),
        "block": in_words(subject.block),
        "registers": str(kernel.attribute("NUM_REGS")),
        "shared": str(kernel.attribute("SHARED_SIZE_BYTES") + subject.shared),
        "occupancy": f"{kernel.occupancy(x * y * z, subject.shared):.0%}",
    }
    return kernel.demangled, 0, details


def _place(call: Call) -> tuple[Any, int] | None:
    """Return the GPU and stream of a call that is worth timing."""
    subject = call.subject
    if isinstance(subject, Launch):
        return subject.kernel.module.device, subject.stream
    if call.name == "cuGraphLaunch":
        return subject.device, call.arguments[1]
    if isinstance(subject, Copy | DeviceArray):
        return (subject.array if isinstance(subject, Copy) else subject).device, call.arguments[3]
    return None


class Profile(Observer):
    """The state of `profile`. `spans` lists the work in order."""

    def __init__(self, *, replay: bool = False) -> None:
        self.mode = Mode(stepwise=not replay)
        self.spans: list[Span] = []
        self._events: dict[Device, tuple[Event, Event, Event]] = {}

    def before_call(self, call: Call) -> None:
        if place := _place(call):
            device, stream = place
            if device not in self._events:
                self._events[device] = Event(device), Event(device), Event(device)
                self._events[device][0].record(stream)
            if not isinstance(call.subject, Copy):
                give_head_start(device, stream)
            self._events[device][1].record(stream)

    def after_call(self, call: Call) -> None:
        if (place := _place(call)) and call.succeeded:
            device, stream = place
            origin, start, end = self._events[device]
            with suppress(CudaError):  # A fault sticks, and the run itself reports it.
                end.record(stream)
                duration = end.seconds_since(start)
                name, size, details = _describe(call)
                began = start.seconds_since(origin)
                self.spans.append(Span(name, device.index, began, duration, size, details))

    def table(self) -> str:
        """Return a row for each name, with the launch shape of its longest span."""
        groups = defaultdict(list)
        for span in self.spans:
            groups[span.name].append(span)
        columns = "grid", "block", "registers", "shared", "occupancy"
        rows = [["", "calls", "µs", "GB/s", *columns]]
        for name, spans in groups.items():
            time, size = sum(s.duration for s in spans), sum(s.size for s in spans)
            rate = f"{size / time / 1e9:.1f}" if size and time else ""
            details = max(spans, key=lambda span: span.duration).details
            rows.append([name, str(len(spans)), f"{1e6 * time:.1f}", rate])
            rows[-1] += [details.get(column, "") for column in columns]
        total = f"{1e6 * sum(span.duration for span in self.spans):.1f}"
        rows.append(["total", str(len(self.spans)), total, *[""] * 6])
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        return "\n".join(
            "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
            for name, *cells in rows
        )

    def save(self, path: FilePath) -> None:
        """Write the spans in the Trace Event format, which Perfetto opens."""
        events = [
            {
                "name": span.name, "cat": "memory" if span.size else "kernel", "ph": "X",
                "pid": span.gpu, "tid": 0, "ts": 1e6 * span.start, "dur": 1e6 * span.duration,
                "args": span.details or {"bytes": span.size},
            }
            for span in self.spans
        ]  # fmt: skip
        write_atomically(path, json.dumps({"traceEvents": events}).encode())


@contextmanager
def profile(
    file: TextIO | None = None, *, out: FilePath | None = None, replay: bool = False
) -> Iterator[Profile]:
    """Time each kernel and copy; then print the table, to stderr by default, and save `out`.

    With `replay`, jobs run as they do when repeated, and each graph is timed as a whole.
    """
    profiler = Profile(replay=replay)
    try:
        with watch(profiler):
            yield profiler
    finally:
        with only():
            profiler._events.clear()
    print(profiler.table(), file=file or sys.stderr)
    if out is not None:
        profiler.save(out)
