"""The names of outputs: NAME[.PAGE].TAG.SUFFIX, where NAME stands for one input."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from pyhough.files.kinds import stem_of

_PAGE = re.compile(r"\.(p\d{4,}|f\d{6,})$")
_LONGEST = 180  # So many bytes leave room for the rest of a file's name.


def page_part(page: int | None, frame: int | None) -> str:
    return f".f{frame:06}" if frame is not None else f".p{page:04}" if page else ""


def is_of_a_frame(output: str) -> bool:
    return bool(re.search(r"\.f\d{6,}\.\w+\.\w+$", output))


def candidates(source: Path) -> list[str]:
    """Return the names that an input's outputs could take, plainest first. The last is unique."""
    absolute = os.path.abspath(source)  # noqa: PTH100
    *_, third, second, first, _ = ["", "", "", *absolute.split(os.sep)]  # noqa: PTH206
    stem, mark = stem_of(source), hashlib.sha256(os.fsencode(absolute)).hexdigest()[:12]
    longer = [source.name, f"{first}-{stem}", f"{first}-{source.name}", f"{second}-{first}-{stem}"]
    longer.append(f"{third}-{second}-{first}-{stem}")
    unique = f"{stem[:40]}-{mark}"
    return [stem, *(n if len(os.fsencode(n)) <= _LONGEST else unique for n in longer), unique]


def owners(output: str, tags: Collection[str]) -> set[str]:
    """Return the names whose outputs could include a file called this."""
    name, _, tag = stem_of(Path(output)).rpartition(".")
    return {name, _PAGE.sub("", name)} if tag in tags else set()


def assign(sources: Sequence[Path], blocked: set[str]) -> list[str]:
    """Give each input of one output folder a name, whatever their order.

    In each round, an input takes its next candidate if no other still wants that one.
    """
    wishes = {os.path.abspath(source): candidates(source) for source in sources}  # noqa: PTH100
    names: dict[str, str] = {}
    taken, waiting = set(blocked), wishes
    for level in range(len(candidates(Path("a")))):
        wanted = Counter(listed[level] for listed in waiting.values())
        # a.p0001.png may not take the name of a.tif's first page.
        bases = {_PAGE.sub("", name) for name in taken if _PAGE.search(name)}
        for source, listed in waiting.items():
            name, base = listed[level], _PAGE.sub("", listed[level])
            clashes = name in bases or (base != name and (base in wanted or base in taken))
            if wanted[name] == 1 and name not in taken and not clashes:
                names[source] = name
        taken.update(names.values())
        waiting = {source: listed for source, listed in waiting.items() if source not in names}

    # What is left is an input that was given twice, or whose every name is an input.
    found, repeats = [], Counter[str]()
    for source in map(os.path.abspath, sources):
        name = base = names.get(source, wishes[source][-1])
        if repeats[source] or source not in names:
            while name in taken:
                repeats[source] += 1
                name = f"{base}-{repeats[source]}"
        repeats[source] = repeats[source] or 1
        taken.add(name)
        found.append(name)
    return found
