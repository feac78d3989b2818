"""Which files a command reads, and where each one's outputs go."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from pyhough.cli.options import UsageError
from pyhough.errors import InputError
from pyhough.files.images import SUFFIXES


class Task(NamedTuple):
    source: Path
    picture: Path
    stem: Path
    """A stage goes to STEM.STAGE.png."""


def _in_folder(folder: Path, tags: Sequence[str]) -> list[Path]:
    """Its images by name, less the pictures that an earlier run made of them."""
    try:
        files = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"cannot list {folder}: {error.strerror}") from None
    images = [path for path in files if path.suffix.lower() in SUFFIXES and not path.is_dir()]
    names = {name for path in images for name in (path.stem, path.name)}

    def is_output(path: Path) -> bool:
        name, _, tag = path.stem.rpartition(".")
        return tag in tags and name in names

    if images := [path for path in images if not is_output(path)]:
        return images
    raise InputError(f"{folder} holds no images")


def expand(inputs: Sequence[Path], tags: Sequence[str]) -> list[Path]:
    return [
        file
        for path in inputs
        for file in (_in_folder(path, tags) if os.path.isdir(path) else [path])  # noqa: PTH112
    ]


def _real(path: Path) -> str:
    return os.path.realpath(path)


def _names(source: Path, stems: Counter[str], files: Counter[str]) -> Iterator[str]:
    """Names for an input's outputs, plainest first. They do not depend on the inputs' order."""
    if stems[source.stem] == 1:
        yield source.stem
    if files[source.name] == 1:
        yield source.name
    name = f"{source.absolute().parent.name}-{source.stem}"
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def plan(
    sources: Sequence[Path], output: str | None, tags: Sequence[str], also_read: Sequence[Path] = ()
) -> list[Task]:
    """`tags` are the picture's, then the stages'. No output is an input or another's output."""
    target = Path(output or ".")
    is_file = output and target.suffix.lower() in SUFFIXES and not target.is_dir()
    folder = target.parent if is_file else target
    if not folder.is_dir():
        hint = f", and a file's suffix is one of {' '.join(SUFFIXES)}" if folder.suffix else ""
        raise UsageError(f"-o {output}: there is no folder {folder}{hint}")
    taken = {_real(path) for path in (*sources, *also_read)}
    if is_file and len(sources) > 1:
        raise UsageError(f"-o {output} is one file, and there are {len(sources)} inputs")
    if is_file and _real(target) in taken:
        raise UsageError(f"-o {output} would overwrite an input")

    stems, files = Counter(path.stem for path in sources), Counter(path.name for path in sources)
    tasks = []
    for source in sources:
        for name in _names(source, stems, files):
            wanted = {_real(folder / f"{name}.{t}{s}") for t in tags for s in (".png", ".npy")}
            if not wanted & taken:
                taken |= wanted
                break
        picture = target if is_file else folder / f"{name}.{tags[0]}.png"
        tasks.append(Task(source, picture, folder / name))
    return tasks
