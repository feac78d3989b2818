"""What the readers of the formats share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError

ODD_PALETTE = "its palette is not black for index 0 alone"
MIN_IS_WHITE = "it stores white as 0"


class Reading(NamedTuple):
    stored: bool = False
    """Palette indices and raw samples, in place of the look."""
    any_shape: bool = False
    """Of a .npy file."""
    shape_advice: str = ""
    """For a .npy file that is no image."""
    with_scan: bool = False
    """Each picture comes with its `Scan`."""
    empty: Callable[[tuple[int, ...]], NDArray[np.uint8]] = lambda shape: np.empty(shape, np.uint8)
    """Memory to decode into."""


class Picture(NamedTuple):
    values: Any
    """An array of any strides, on the host or a GPU."""
    disguise: str | None = None
    """Why, as a mask, its look is not its stored values."""
    scan: Any = None


class Page(NamedTuple):
    """A page or a frame. It can be read until the next one is asked for."""

    read: Callable[[], Picture]
    time: float | None = None
    """Of a frame, in seconds."""
    rate: Any = None
    """A video's frames a second."""
    is_lost: bool = False
    """This frame was spoiled by damage, and only keeps its place in the count."""


class CutShortError(InputError):
    """A video has lost some frames, or ends before its header says. Those given are sound."""


def palette_disguise(palette: NDArray[Any], used: NDArray[Any]) -> str | None:
    """`palette` is (n, 3), and `used` lists indices."""
    used = used[used < len(palette)]
    return ODD_PALETTE if (palette[used].any(1) != (used != 0)).any() else None
