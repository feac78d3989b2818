"""The one value range that serves all the pages of a stack, or the frames of a video."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from pyhough.errors import Error
from pyhough.files.kinds import is_video
from pyhough.files.page import Reading
from pyhough.files.reading import open_pages
from pyhough.kernels.libconvert import GIVEN_RANGE
from pyhough.pictures import guessing
from pyhough.pictures.ranges import Rule, checked_rule, colours_of

_MOST_SAMPLED_PAGES = 256


def sound_pictures(paths: Sequence[Path], how: Reading, wanted: Any = None) -> Iterator[Any]:
    """Read all pages, or those of --pages. Damage is reported later, when its page is worked on."""
    for path in paths:
        with suppress(Error), closing(open_pages(path, how)) as pages:
            for number, page in enumerate(pages, 1):
                if not page.is_lost and (not wanted or number in wanted):
                    with suppress(Error):
                        yield page.read().values
                if wanted and wanted.ends_at(number):
                    break


def shared_range(paths: Sequence[Path], how: Reading, first: Any) -> Rule | None:
    """Read through the files for the range of the pages that have the first picture's type."""
    if first.dtype.char in "B?":
        return None
    if is_video(paths[0]) and first.ndim == 3:  # A colour film has a known white.
        return checked_rule((0, 65535))
    # A pipe can be read only once, so its first page has to stand for all.
    pictures = sound_pictures(paths, how) if all(path.is_file() for path in paths) else [first]
    extremes: list[float] = []
    sampled, step = [], 1
    for number, values in enumerate(each for each in pictures if each.dtype == first.dtype):
        extremes += guessing.finite_extremes(colours_of(values))
        if number % step == 0:
            sampled.append(guessing.sampled(colours_of(values)))
        if len(sampled) > _MOST_SAMPLED_PAGES:
            sampled, step = sampled[::2], 2 * step
    return Rule(GIVEN_RANGE, guessing.guessed_range(first, extremes, np.vstack(sampled)))
