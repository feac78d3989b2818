"""Pairs the files of two folders by name."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from pyhough.folders.listing import Source


def _by(key: Callable[[Path], str], sources: Sequence[Source]) -> dict[Path, Source]:
    """Index the sources by a key, leaving out those that share theirs."""
    groups = defaultdict(list)
    for source in sources:
        groups[source.subfolder / key(source.path)].append(source)
    return {name: group[0] for name, group in groups.items() if len(group) == 1}


def _without_side(path: Path) -> str:
    return re.sub(r"left|right|(?<![a-z])[lr](?![a-z])", "*", path.stem, flags=re.IGNORECASE)


def paired(lefts: Sequence[Source], rights: Sequence[Source]) -> tuple[list[Source], list[Path]]:
    """Return the left sources with their partners, and the files of either side that have none."""
    partners: dict[Source, Source] = {}
    # a.png may go with a.jpg, and left01.png with right01.png.
    for key in (lambda path: path.name), (lambda path: path.stem), _without_side:
        taken = set(partners.values())
        free = _by(key, [right for right in rights if right not in taken])
        for name, left in _by(key, [left for left in lefts if left not in partners]).items():
            if name in free:
                partners[left] = free[name]
    used = {*partners, *partners.values()}
    return (
        [left._replace(partners=(partners[left].path,)) for left in lefts if left in partners],
        [source.path for source in (*lefts, *rights) if source not in used],
    )
