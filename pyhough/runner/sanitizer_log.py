"""Turning compute-sanitizer's record for each thread into one line for each bug."""

import re
from collections.abc import Iterator, Mapping, Sequence

from pyhough.runner.trial import Outputs

UNWRITTEN_SHARED = "shared memory is read before it is written"
_PREFIX = "========= "
_MOST_FINDINGS, _MOST_FRAMES = 8, 3
_FAR_BYTES = 1 << 30
_PLACE = r"(?:(?P<function>.*?)\+(?P<offset>0x[0-9a-f]+)|.*?)(?: in (?P<line>[^ ].*?:\d+))?"
_CUDA_HEADER = re.compile(r"(sm_\d+|device|cuda|math)_\w+\.h(pp)?:")
Extents = Mapping[str, Sequence[int]]


def _records(log: str) -> Iterator[list[str]]:
    """Yield each record, which is a line at the margin with the indented ones below it."""
    record: list[str] = []
    for line in log.splitlines():
        if line.startswith(_PREFIX) and (text := line.removeprefix(_PREFIX)).strip():
            if record and not text.startswith(" "):
                yield record
                record = []
            record.append(text.strip())
    if record:
        yield record


def _place(frame: str) -> str:
    """Return a frame's source line. A cubin with no line info has only offsets."""
    match = re.fullmatch(_PLACE + r"(?: \[\d+ hazards\])?", frame)
    return (match and (match["line"] or (match["offset"] and f"offset {match['offset']}"))) or "?"


def _stack(record: list[str]) -> str:
    frames = [re.match(r"(?:at|Device Frame:) ?(.*)", line) for line in record[1:]]
    places = list(dict.fromkeys(_place(frame[1]) for frame in frames if frame))
    places = [place for place in places if not _CUDA_HEADER.match(place)] or places
    return ", from ".join(places if len(places) <= _MOST_FRAMES else [places[0], *places[-2:]])


def _beside(address: int, extents: Extents, buffers: Outputs) -> str:
    def distance(name: str) -> int:
        return max(extents[name][0] - address, address - extents[name][1] + 1, 0)

    if not extents or distance(name := min(extents, key=distance)) > _FAR_BYTES:
        return f"address {address:#x}" + (", near null" if address < _FAR_BYTES else "")
    start, end = extents[name]
    size = buffers[name].itemsize if name in buffers else 1
    unit = "element" if size > 1 else "byte"
    return f"{unit} {(address - start) // size:,} of {name}, which has {(end - start) // size:,}"


def _access(record: list[str], extents: Extents, buffers: Outputs) -> tuple[str, str] | None:
    match = re.match(r"Invalid __(\w+)__ (\w+) of size (\d+)", record[0])
    if not match:
        return None
    space, verb, size = match.groups()
    verb, text = "atomic write" if verb == "atomic" else verb, " ".join(record)
    kind = "misaligned" if "misaligned" in text else "out-of-bounds"
    head = f"{kind} {verb} of {size} bytes" + ("" if space == "global" else f" in {space} memory")
    address = re.search(r"(?:Access to|Address) (0x[0-9a-f]+)", text)
    return head, _beside(
        int(address[1], 16), extents, buffers
    ) if address and space == "global" else ""


def _races(record: list[str]) -> Iterator[str]:
    """Describe the races of a record, whose first access races with each of the others."""
    accesses = (re.search(r"(Read|Write) access at (.*)", line) for line in record)
    first, *others = [f"a {each[1].lower()} at {_place(each[2])}" for each in accesses if each]
    for other in others:
        yield "race in shared memory between {} and {}".format(
            *sorted([first, other], reverse=True)
        )


def _finding(record: list[str], extents: Extents, buffers: Outputs) -> tuple[str, str] | None:
    """Return what the bug is and where, and the details of this one instance."""
    thread = re.search(r"by (thread \(.*?\) in block \(.*?\))", " ".join(record))
    if not thread:
        return None
    what, detail = _access(record, extents, buffers) or (record[0].rstrip("."), "")
    what = re.sub(
        r"Barrier error detected\. (.*)",
        lambda m: f"divergent barrier ({m[1].lower().replace('(s)', 's')})",
        what,
    )
    what = UNWRITTEN_SHARED if what.startswith("Uninitialized __shared__") else what
    return f"{what} at {_stack(record)}", ", ".join(filter(None, [detail, f"by {thread[1]}"]))


def findings(log: str, extents: Extents, buffers: Outputs) -> list[str]:
    """Return a line for each bug. `extents` has each buffer's addresses in the watched process."""
    if assertion := re.search(r"^.*Assertion `.*` failed\.$", log, re.MULTILINE):
        return [assertion[0]]
    bugs: dict[str, str] = {}
    for record in _records(log):
        if "Race reported between" in record[0]:
            bugs |= dict.fromkeys(_races(record), "")
        elif found := _finding(record, extents, buffers):
            bugs.setdefault(*found)
    lines = [f"{bug}: {detail}" if detail else bug for bug, detail in bugs.items()]
    more = [f"and {len(lines) - _MOST_FINDINGS} more"] if len(lines) > _MOST_FINDINGS else []
    return lines[:_MOST_FINDINGS] + more


def complaint(log: str, error: str | None) -> str | None:
    """Say what went wrong in a log with no findings, or None if the tool saw a clean launch."""
    heads = [record[0] for record in _records(log)]
    said = [head for head in heads if not re.match("COMPUTE-SANITIZER|[A-Z]+ SUMMARY", head)]
    if not error and not said and any(re.search(r"SUMMARY: 0 ", head) for head in heads):
        return None
    return f"compute-sanitizer says: {said[0]}" if said else error or "it gave no summary"
