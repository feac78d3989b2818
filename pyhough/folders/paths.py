"""Where each input's outputs go. No output is an input, or another output."""

import os
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pyhough.errors import InputError, UsageError
from pyhough.files import video
from pyhough.files.kinds import (
    READ_SUFFIXES,
    STACK_SUFFIXES,
    SUFFIXES,
    WRITTEN_VIDEO_SUFFIXES,
    holds_a_stack,
    is_nifti,
    is_video,
    stem_of,
    suffix_of,
)
from pyhough.files.video_writing import LOSSLESS_SUFFIXES
from pyhough.folders import names
from pyhough.folders.listing import EARLIER, Listing, Source, first_names
from pyhough.folders.pairs import paired

_ALL_SUFFIXES = (*SUFFIXES, *WRITTEN_VIDEO_SUFFIXES)


class Task(NamedTuple):
    source: Path
    stem: Path
    """A stage goes to STEM[.PAGE].STAGE.png."""
    ending: str
    """The picture's tag and suffix."""
    only_file: Path | None
    """The file that -o named, if it named no folder."""
    subfolder: Path
    partners: tuple[Path, ...]
    is_book: bool = False
    """Its pages go into one TIFF or NIfTI file."""
    is_lossless: bool = False
    """It is a film that is rewritten with no loss."""
    ending_of_stack: str | None = None
    """If it turns out to have several pages, they go into one file with this ending."""

    def of_several_pages(self) -> "Task":
        ending = self.ending_of_stack
        return self._replace(ending=ending, is_book=True) if ending else self

    @property
    def views(self) -> tuple[Path, ...]:
        return self.source, *self.partners

    @property
    def holds_pages(self) -> bool:
        return self.is_book or is_video(self.picture())

    def picture(self, page_part: str = "") -> Path:
        """Return the path of a page's picture. A video or a book holds all the pages."""
        whole = self.only_file or Path(f"{self.stem}{self.ending}")
        if self.only_file or self.is_book or is_video(whole):
            return whole
        return Path(f"{self.stem}{page_part}{self.ending}")


class Plan(NamedTuple):
    tasks: list[Task]
    notices: list[str]
    """What there is to say about the input folders."""
    failures: list[str]


def names_a_folder(text: str) -> bool:
    return text.endswith(("/", os.sep)) or os.path.isdir(text)  # noqa: PTH112


def named_file(options: Namespace) -> Path | None:
    text = options.output or ""
    is_file = suffix_of(Path(text)) in _ALL_SUFFIXES and not names_a_folder(text)
    return Path(text) if is_file else None


def has_several_pages(files: Sequence[Path], options: Namespace) -> bool:
    return not options.pages.is_single if options.pages else any(map(is_video, files))


def _check_file(
    file: Path, sources: Sequence[Source], inputs: set[str], options: Namespace
) -> None:
    if len(sources) > 1:
        raise UsageError(f"-o {file} is one file, and there are {len(sources)} inputs")
    if not file.parent.is_dir():
        raise UsageError(f"-o {file}: there is no folder {file.parent}")
    if os.path.realpath(file) in inputs:
        raise UsageError(f"-o {file} would overwrite an input")
    if options.format not in (None, suffix_of(file)):
        raise UsageError(f"-o {file} is not in --format {options.format[1:]}")
    holds_pages = is_video(file) or holds_a_stack(file)
    if has_several_pages([source.path for source in sources], options) and not holds_pages:
        raise UsageError(
            f"-o {file} holds one picture; for several pages, name a folder/, a .tif or a video"
        )


def _check_folder(folder: Path, has_many: bool, options: Namespace) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise UsageError(f"-o {options.output} is a file, and its suffix names no format")
    if not (has_many or names_a_folder(options.output or ".")):
        hint = f", and a file's suffix is one of {' '.join(_ALL_SUFFIXES)}" if folder.suffix else ""
        raise UsageError(f"-o {folder}: there is no folder {folder} ({folder}/ creates it){hint}")


def _blocked_names(folder: Path, inputs: Callable[[], set[str]], tags: Collection[str]) -> set[str]:
    """Return the names whose outputs would overwrite an input, perhaps through a link."""
    blocked: set[str] = set()
    with suppress(OSError):
        for entry in os.scandir(folder):
            if (owners := names.owners(entry.name, tags)) and os.path.realpath(entry) in inputs():
                blocked |= owners
    return blocked


def could_write(task: Task, path: Path, tags: Collection[str]) -> bool:
    """Say whether a path is that of an output of this task with one of these tags."""
    is_there = os.path.realpath(path.parent) == os.path.realpath(task.stem.parent)
    return is_there and task.stem.name in names.owners(path.name, tags)


def _check_named_outputs(
    tasks: list[Task], tag: str, stages: Sequence[str], options: Namespace
) -> None:
    file, profile = tasks[0].only_file if tasks else None, options.profile_out
    is_stage = file and could_write(tasks[0], file, set(stages) - {tag})
    if file and is_stage and file.suffix in (".png", ".npy"):
        raise UsageError(f"-o {file} is also where -d puts a stage")
    dumps_own_tag = "all" in options.dump and tag in stages
    if dumps_own_tag and any(task.picture() == Path(f"{task.stem}.{tag}.npy") for task in tasks):
        raise UsageError(f"-d all writes NAME.{tag}.npy itself; give the picture another format")
    if profile and file and os.path.realpath(profile) == os.path.realpath(file):
        raise UsageError(f"--profile-out {profile} is also the output")
    is_picture = profile and suffix_of(profile) in _ALL_SUFFIXES
    if is_picture and any(could_write(task, profile, (tag, *stages)) for task in tasks):
        raise UsageError(f"--profile-out {profile} is also an output")


def _replaced(
    listing: Listing, tasks: list[Task], tag: str, stages: Sequence[str], options: Namespace
) -> list[str]:
    """Return a notice of the files in the input folders that this run writes anew."""
    if options.skip_existing or not listing.passed_over[EARLIER]:
        return []
    by_name = {(os.path.realpath(task.stem.parent), task.stem.name): task for task in tasks}
    replaced = []
    for path in listing.passed_over[EARLIER]:
        folder = os.path.realpath(path.parent)
        for name in names.owners(path.name, (tag, *stages)):
            task = by_name.get((folder, name))
            is_picture = (
                task
                and not options.no_image
                and path.name.endswith((task.ending, task.of_several_pages().ending))
            )
            if task and (is_picture or names.owners(path.name, stages)):
                replaced.append(path)
    notice = f"this run replaces {len(replaced):,} of them: {first_names(replaced)}"
    return [notice] if replaced else []


def _with_partners(
    listing: Listing, partner: Path, options: Namespace, folder: Path, tags: Collection[str]
) -> tuple[list[Source], list[Path]]:
    """Return the sources that have a partner, and the files that lack one."""
    if listing.has_folder != partner.is_dir():
        raise UsageError(f"of {options.inputs[0]} and {partner}, only one is a folder")
    if not listing.has_folder:
        return [source._replace(partners=(partner,)) for source in listing.sources], []
    others = Listing([partner], options, folder, tags)
    for reason, files in others.passed_over.items():
        listing.passed_over[reason] += files
    sources, unpaired = paired(listing.sources, others.sources)
    if not sources:
        raise InputError(
            f"no file of {options.inputs[0]} has the name of one in {partner}, so none is paired"
        )
    return sources, unpaired


def _own_suffix(path: Path) -> str:
    return path.name[len(stem_of(path)) :] if suffix_of(path) in READ_SUFFIXES else ".png"


def plan(
    options: Namespace,
    tag: str,
    all_stages: Sequence[str],
    also_read: Sequence[Path],
    partner: Path | None,
    extra_tags: Sequence[str],
    rewrites: bool,
    volumes: bool,
) -> Plan:
    """Name every input's outputs, and refuse any clash.

    `tag` goes into the picture's name. `partner` is the file or the folder of the input's other
    view. If the command `rewrites` its inputs, their outputs keep their formats.
    """
    file = named_file(options)
    folder = file.parent if file else Path(options.output or ".")
    tags = tag, *all_stages, *extra_tags
    listing = Listing(options.inputs, options, folder, tags)
    sources, unpaired = listing.sources, list[Path]()
    if partner:
        sources, unpaired = _with_partners(listing, partner, options, folder, tags)
    also_read = *also_read, *unpaired, *(path for source in sources for path in source.partners)
    inputs = *(source.path for source in sources), *also_read
    real_inputs = cache(lambda: set(map(os.path.realpath, inputs)))  # Most runs never ask.
    has_pages = bool(options.pages) or any(is_video(source.path) for source in sources)
    if file:
        _check_file(file, sources, real_inputs(), options)
    else:
        _check_folder(folder, listing.has_folder or len(sources) > 1 or has_pages, options)

    stages = all_stages if "all" in options.dump else options.dump
    groups = defaultdict(list)
    for source in sources:
        groups[source.subfolder].append(source.path)
    assigned = {}
    for subfolder, paths in groups.items():
        blocked = _blocked_names(folder / subfolder, real_inputs, (tag, *stages))
        assigned[subfolder] = iter(names.assign(paths, blocked))
    tasks = []
    for path, subfolder, _, partners in sources:
        is_lossless = rewrites and is_video(path) and path.is_file() and video.is_lossless(path)
        for_stack = suffix_of(path) if is_nifti(path) else ".tif"
        usual = _own_suffix(path) if rewrites else ".png"
        if is_video(path):
            usual = ".mkv" if is_lossless else ".mp4"
        suffix = options.format or (for_stack if volumes else usual)
        stem = folder / subfolder / next(assigned[subfolder])
        written = suffix_of(file) if file else suffix.lower()
        is_lossless &= written in LOSSLESS_SUFFIXES
        is_book = written in STACK_SUFFIXES and bool(rewrites or file or not options.pages)
        is_free = not (options.format or options.pages or file or rewrites or is_video(path))
        ending, of_stack = f".{tag}{suffix}", f".{tag}{for_stack}" if is_free else None
        tasks.append(
            Task(path, stem, ending, file, subfolder, partners, is_book, is_lossless, of_stack)
        )
    _check_named_outputs(tasks, tag, stages, options)
    return Plan(
        tasks,
        listing.notices() + _replaced(listing, tasks, tag, stages, options),
        [f"{path} is unpaired: the other folder has no file of its name" for path in unpaired],
    )
