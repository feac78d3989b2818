"""The files that a command's inputs stand for, and an account of those that it passes over."""

import os
import re
from argparse import Namespace
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pyhough.errors import InputError
from pyhough.files.kinds import READ_SUFFIXES, is_video, suffix_of
from pyhough.folders import names

_NAMES_SHOWN = 3
EARLIER = "as they look like earlier outputs (name one to use it)"
_HIDDEN, _SUFFIX = "as they are hidden", "for their suffix (name one to try it)"
_VIDEO = "as they are videos among images (name one to use it)"
_SUBFOLDER = "as they are folders (--recursive goes into them)"
_NOT_ENTERED = "as they are links to folders, or the output folder"
_UNLISTED = "as they are folders that cannot be listed"
_SPECIAL = "as they are pipes or devices"


class Source(NamedTuple):
    path: Path
    subfolder: Path = Path()
    """Where it lies within the input folder, and so within the output folder."""
    is_named: bool = False
    partners: tuple[Path, ...] = ()
    """Further views of the same scene."""


def _as_counted(name: str) -> tuple[list[str | int], str]:
    """Return a key by which 2.png comes before 10.png."""
    parts = re.split("([0-9]+)", name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def first_names(paths: list[Path]) -> str:
    shown = ", ".join(map(str, paths[:_NAMES_SHOWN]))
    return shown + (f" and {len(paths) - _NAMES_SHOWN:,} more" if len(paths) > _NAMES_SHOWN else "")


class Listing:
    """The files that a command will read, less its own earlier outputs.

    Those outputs are in the folder `output`, and have one of the `tags` in their names.
    """

    def __init__(
        self, inputs: Sequence[Path], options: Namespace, output: Path, tags: Collection[str]
    ) -> None:
        self.passed_over: defaultdict[str, list[Path]] = defaultdict(list)
        self._recursive, self._output = options.recursive, os.path.realpath(output)
        self.has_folder = False
        found: list[Source] = []
        for path in inputs:
            if os.path.isdir(path):  # noqa: PTH112
                self.has_folder = True
                found += self._images_of(path)
            else:
                # A shell's *.png names earlier outputs too, and resuming is to redo nothing.
                found.append(Source(path, is_named=not options.skip_existing))
        self.sources = self._without_outputs(found, tags)

    def _files(self, root: Path) -> Iterator[Source]:
        waiting = [Path()]
        while waiting:
            subfolder = waiting.pop()
            try:
                entries = sorted(
                    os.scandir(root / subfolder), key=lambda entry: _as_counted(entry.name)
                )
            except OSError as error:
                if subfolder == Path():
                    raise InputError(f"cannot list {root}: {error.strerror}") from None
                self.passed_over[_UNLISTED].append(root / subfolder)
                continue
            inner = []
            for entry in entries:
                path = root / subfolder / entry.name
                if entry.name.startswith("."):
                    self.passed_over[_HIDDEN].append(path)
                elif not os.path.isdir(path):  # noqa: PTH112
                    yield Source(path, subfolder)
                elif entry.is_symlink() or os.path.realpath(path) == self._output:
                    self.passed_over[_NOT_ENTERED].append(path)
                elif self._recursive:
                    inner.append(subfolder / entry.name)
                else:
                    self.passed_over[_SUBFOLDER].append(path)
            waiting += reversed(inner)

    def _images_of(self, root: Path) -> list[Source]:
        images: list[Source] = []
        videos: list[Source] = []
        for source in self._files(root):
            path = source.path
            if suffix_of(path) not in READ_SUFFIXES and not is_video(path):
                self.passed_over[_SUFFIX].append(path)
            elif os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113
                self.passed_over[_SPECIAL].append(path)
            else:
                (videos if is_video(path) else images).append(source)
        # Frames that a run wrote beside its videos do not make this a folder of images.
        if any(not names.is_of_a_frame(source.path.name) for source in images):
            self.passed_over[_VIDEO] += [source.path for source in videos]
            return images
        if not images + videos:
            raise InputError("; ".join([f"{root} holds no images", *self.notices()]))
        return sorted(images + videos, key=lambda source: list(map(_as_counted, source.path.parts)))

    def _without_outputs(self, found: list[Source], tags: Collection[str]) -> list[Source]:
        suspects = {
            source: names.owners(source.path.name, tags) for source in found if not source.is_named
        }
        if not any(suspects.values()):
            return found
        real = cache(os.path.realpath)
        # An input's outputs may lie beside it, or in its output folder.
        in_folder: defaultdict[str, set[str]] = defaultdict(set)
        for path, subfolder, *_ in (*found, *map(Source, self.passed_over[_VIDEO])):
            candidates = names.candidates(path)
            for folder in (path.parent, self._output / subfolder):
                in_folder[real(folder)].update(candidates)
        kept = []
        for source in found:
            if in_folder[real(source.path.parent)].isdisjoint(suspects.get(source, ())):
                kept.append(source)
            else:
                self.passed_over[EARLIER].append(source.path)
        return kept

    def notices(self) -> list[str]:
        return [
            f"passed over {len(paths):,}, {reason}: {first_names(paths)}"
            for reason, paths in self.passed_over.items()
            if paths
        ]
