"""How a file's pages are arranged, and how far apart their pixels are."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.files.kinds import UnusableError

UNNAMED = "IQ"
"""These are tifffile's letters for an axis whose meaning the file does not give."""
PIXELS = "px"
METRES = {"km": 1e3, "m": 1, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "nm": 1e-9, "pm": 1e-12}
METRES |= {"micron": 1e-6, "microns": 1e-6, "Å": 1e-10, "in": 0.0254, "inch": 0.0254}
SECONDS = {"h": 3600, "hr": 3600, "min": 60, "s": 1, "sec": 1, "ms": 1e-3, "msec": 1e-3}
SECONDS |= {"us": 1e-6, "usec": 1e-6, "ns": 1e-9}


@dataclass(frozen=True)
class Stack:
    """A run of pages that belong together, such as those of one stage position."""

    axes: str = ""
    """A letter for each axis beyond a page's own, slowest first: T is time, Z depth, C channel."""
    shape: tuple[int, ...] = ()
    """A length of 0 stands for one that is not known until the last page."""
    dialect: str = ""
    """What describes the stack: "imagej", "ome", "shaped" for tifffile's own, or "nifti"."""
    spacing: Mapping[str, float] = field(default_factory=dict)
    """The steps along Z, Y and X that the file records, all in `unit`."""
    unit: str = PIXELS
    time_step: float | None = None
    """In seconds."""
    number: int = 1
    total: int = 1
    """How many stacks the file has."""
    header: Any = None
    """A NIfTI file's own, which places the voxels in the world."""

    @property
    def is_whole_file(self) -> bool:
        return self.total == 1

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def part(self, slices: int) -> "Stack":
        """Describe one page of this stack, or one of its volumes, as a file of its own."""
        if slices == self.size:
            return replace(self, number=1, total=1)
        axes, shape = ("Z", (slices,)) if slices > 1 else ("", ())
        return replace(self, axes=axes, shape=shape, number=1, total=1, header=None)

    def place(self, index: int, without: str = "") -> dict[str, int]:
        """Say where a page lies along each named axis, counting from 1."""
        found = {} if self.is_whole_file else {"series": self.number}
        steps = np.unravel_index(index, self.shape) if self.axes and self.size else ()
        named = zip(self.axes, steps, strict=False)
        return found | {axis: int(n) + 1 for axis, n in named if axis not in UNNAMED + without}

    def volumes(self) -> NDArray[np.intp]:
        """Return a row for each volume, with the indices of its slices."""
        unnamed = [axis for axis in self.axes if axis in UNNAMED]
        depth = "Z" if "Z" in self.axes else unnamed[0] if len(unnamed) == 1 else None
        indices = np.arange(self.size).reshape(self.shape)
        if depth:
            indices = np.moveaxis(indices, self.axes.index(depth), -1)
            return indices.reshape(-1, indices.shape[-1]) if self.size else indices[None]
        if self.axes:
            raise UnusableError(f"it has the axes {self.axes}YX, and no Z, so it is no volume")
        return indices.reshape(1, 1)


ONE_PAGE = Stack()
SEQUENCE = Stack("I", (0,))
