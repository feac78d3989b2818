"""What the readers of the formats share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.files.stacks import ONE_PAGE, Stack
from pyhough.pictures.rasters import TRANSPOSING, Raster, Samples, look_of

Dpi = tuple[float, float]


class Reading(NamedTuple):
    take: Callable[[Raster], Samples] = look_of
    """How a raster becomes values: `look_of`, `mask_of` or `stored_values_of`."""
    any_shape: bool = False
    """A .npy file need not be an image."""
    shape_advice: str = ""
    """This ends the error for a .npy file that is no image."""
    with_scan: bool = False
    """Each picture comes with its `Scan`, and with all the channels of its page."""
    by_volume: bool = False
    """The slices of each volume come one after another, whatever their order in the file."""
    empty: Callable[[tuple[int, ...]], NDArray[np.uint8]] = lambda shape: np.empty(shape, np.uint8)
    """This gives memory to decode into."""


class Scan(NamedTuple):
    """A page as its file stores it, so that a changed one can be written in the same form."""

    raster: Raster
    encode: Callable[[Samples], Any]
    """Given samples like the raster's, this returns a file's bytes, or a TIFF's `CodedPage`."""
    dpi: Dpi | None = None
    """The resolution along the stored samples' own rows and columns."""
    profile: bytes | None = None
    original: Any = None
    """A TIFF page's `CodedPage` as it was, where coding it anew would lose detail."""
    is_tiff: bool = False


class Picture(NamedTuple):
    values: Any
    """An array of any strides, on the host or a GPU."""
    scan: Scan | None = None

    @property
    def dpi(self) -> Dpi | None:
        """The resolution along the upright values. The scan's goes along the stored samples."""
        if not (self.scan and self.scan.dpi):
            return None
        across, down = self.scan.dpi
        return (down, across) if self.scan.raster.orientation in TRANSPOSING else (across, down)


class Page(NamedTuple):
    """A page or a frame. It can be read until the next one is asked for."""

    read: Callable[[], Picture]
    stack: Stack = ONE_PAGE
    places: tuple[int, ...] = (0,)
    """Its index in the stack. A volume has one for each slice."""
    time: float | None = None
    """A frame's time, in seconds."""
    rate: Any = None
    """A video's frames a second."""
    is_lost: bool = False
    """This frame was spoiled by damage, and only keeps its place in the count."""

    @property
    def is_alone(self) -> bool:
        """Whether the file holds nothing else."""
        return self.stack.is_whole_file and self.stack.size == len(self.places)


class CutShortError(InputError):
    """A video has lost some frames, or ends before its header says. Those given are sound."""


def sound_dpi(pair: Any) -> Dpi | None:
    """Return a file's resolution, or None for the 0 or 0 / 0 that stands for an unknown one."""
    is_sound = pair and all(0 < float(each) < np.inf for each in pair)
    return (float(pair[0]), float(pair[1])) if is_sound else None
