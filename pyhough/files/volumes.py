"""Gathering a file's pages into volumes."""

from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from pyhough.errors import InputError
from pyhough.files.kinds import EXACT_SUFFIXES, suffix_of
from pyhough.files.page import Page, Picture, Reading
from pyhough.files.reading import naming, open_pages, read_array
from pyhough.files.stacks import SEQUENCE
from pyhough.pictures.limits import check_volume_size
from pyhough.pictures.pixels import as_labels

VOLUME_SUFFIXES = tuple(suffix for suffix in EXACT_SUFFIXES if suffix != ".pfm")


def _from_npy(path: Path) -> Picture:
    values = read_array(path)
    if values.ndim != 3:
        raise InputError(f"{path} has shape {values.shape}, and a volume (d, h, w)")
    return Picture(values)


def _from_slices(path: Path, pages: Iterator[Page], depth: int) -> Picture:
    """Return (d, h, w). The colours of a page become one number. A depth of 0 is not known."""
    slices: list[np.ndarray] = []
    for number, page in enumerate(pages, 1):
        if page.is_lost:
            raise InputError(f"slice {number} of {path} is damaged")
        values = page.read().values
        check_volume_size(path, (max(number, depth), *values.shape[:2]))
        if depth == 1 and values.ndim == 3:
            raise InputError(f"{path} is one colour picture, not a stack; save gray slices")
        if slices and values.shape[:2] != slices[0].shape:
            sizes = f"{values.shape[:2]}, and slice 1 {slices[0].shape}"
            raise InputError(f"slice {number} of {path} is {sizes}")
        slices.append(as_labels(values))
    return Picture(np.stack(slices))


def open_volumes(path: Path, how: Reading) -> Generator[Page, None, None]:
    """Give each time, channel and stage position as a Page that reads its whole volume."""
    if suffix_of(path) == ".npy":
        yield Page(partial(_from_npy, path))
        return
    with closing(open_pages(path, how._replace(by_volume=True))) as pages, naming(path):
        for first in pages:
            if not first.stack.size:
                yield Page(partial(_from_slices, path, chain([first], pages), 0), SEQUENCE, ())
                return
            volumes = first.stack.volumes()
            places = tuple(volumes[volumes[:, 0] == first.places[0]][0].tolist())
            slices = islice(chain([first], pages), len(places))
            yield Page(partial(_from_slices, path, slices, len(places)), first.stack, places)
            for _ in slices:  # These are left if the volume was not read, or could not be.
                pass
