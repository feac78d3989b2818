"""Outputs beside the picture, which a flag asks for: --TAG FILE, or --TAG FOLDER/."""

import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pyhough.errors import UsageError
from pyhough.files.kinds import suffix_of
from pyhough.folders import names
from pyhough.folders.paths import Task, could_write, has_several_pages, names_a_folder


class Extra(NamedTuple):
    tag: str
    place: Path
    suffix: str | None
    """The suffix of the files in the folder `place`, or None if `place` is the file itself."""

    def path(self, task: Task, page_part: str = "") -> Path:
        if self.suffix is None:
            return self.place
        return self.place / task.subfolder / f"{task.stem.name}{page_part}.{self.tag}{self.suffix}"


def asked_for(options: Namespace, tag: str, suffixes: Sequence[str]) -> list[Extra]:
    """Return the output that a flag asks for, in a list that is empty without the flag.

    A folder gets --format if that is among the suffixes, or else the first of those.
    """
    if (text := getattr(options, tag)) is None:
        return []
    if names_a_folder(text):
        return [
            Extra(tag, Path(text), options.format if options.format in suffixes else suffixes[0])
        ]
    if suffix_of(Path(text)) not in suffixes:
        raise UsageError(f"--{tag} {text}: name a folder/, or a file in {' '.join(suffixes)}")
    return [Extra(tag, Path(text), None)]


def _check_file(extra: Extra, tasks: Sequence[Task], options: Namespace) -> None:
    flag, task = f"--{extra.tag} {extra.place}", tasks[0]
    if len(tasks) > 1 or has_several_pages(task.views, options):
        raise UsageError(f"{flag} is one file; for a sequence, name a folder/")
    if not extra.place.parent.is_dir():
        raise UsageError(f"{flag}: there is no folder {extra.place.parent}")


def _could_overwrite(extra: Extra, tasks: Sequence[Task], files: Sequence[Path]) -> bool:
    if extra.suffix is None:
        return os.path.realpath(extra.place) in map(os.path.realpath, files)
    stems = {os.path.realpath(extra.place / task.subfolder / task.stem.name) for task in tasks}
    return any(
        os.path.realpath(file.with_name(owner)) in stems
        for file in files
        if suffix_of(file) == extra.suffix
        for owner in names.owners(file.name, [extra.tag])
        if owner
    )


def check(
    extra: Extra,
    tasks: Sequence[Task],
    inputs: Sequence[Path],
    tags: Sequence[str],
    options: Namespace,
) -> None:
    """Refuse an extra output that would replace a file. `tags` name the picture and the stages."""
    if extra.suffix is None:
        _check_file(extra, tasks, options)
    if _could_overwrite(extra, tasks, inputs):
        raise UsageError(f"--{extra.tag} {extra.place} would overwrite an input")
    named = [path for path in (tasks[0].only_file, options.profile_out) if path]
    is_taken = extra.suffix is None and could_write(tasks[0], extra.place, tags)
    if is_taken or _could_overwrite(extra, tasks, named):
        raise UsageError(f"--{extra.tag} {extra.place} is also another output")
