"""The standard transform's accumulator, laid out as cv2.HoughLines does it."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pyhough.jobs.edges.plan import Canny
from pyhough.kernels.libhough import ANGLE
from pyhough.pictures.limits import check_accumulator_size


class Lattice:
    """An accumulator of `angles` by `radii` cells, where a rounded rho of 0 is column `centre`.

    Votes are kept in trimmed rows of `span` cells, each starting at its angle's `first_bin`.
    """

    def __init__(
        self, height: int, width: int, rho: float, theta: float, min_theta: float, max_theta: float
    ) -> None:
        extent = 2 * (width + height) + 1
        check_accumulator_size((max_theta - min_theta) / theta, extent / rho)
        self.height, self.width = height, width
        self.rho, self.theta = float(np.float32(rho)), float(np.float32(theta))
        self.min_theta = float(np.float32(min_theta))
        self.angles = math.floor((max_theta - min_theta) / self.theta) + 1
        last_angle = float(np.float32((self.angles - 1) * self.theta))
        if self.angles > 1 and abs(math.pi - last_angle) < self.theta / 2:
            self.angles -= 1
        self.radii = max(1, round(float(np.float32(extent) / np.float32(rho))))
        self.centre = (self.radii - 1) // 2
        check_accumulator_size(self.angles, self.radii)

        steps = np.full(self.angles, self.theta, np.float32)
        steps[0] = self.min_theta
        angle = np.add.accumulate(steps).astype(float)
        per_rho = float(np.float32(1) / np.float32(rho))
        self.table = np.zeros(self.angles, ANGLE)
        self.table["cos"] = np.cos(angle) * per_rho
        self.table["sin"] = np.sin(angle) * per_rho

        # Rounding is monotonic, so the corners reach the extreme bins.
        across = self.table["cos"] * np.float32(width - 1)
        down = self.table["sin"] * np.float32(height - 1)
        low = np.rint(np.minimum(across, 0) + np.minimum(down, 0)).astype(np.int64)
        high = np.rint(np.maximum(across, 0) + np.maximum(down, 0)).astype(np.int64)
        self.table["first_bin"] = low - low % 2
        self.span = int((high - self.table["first_bin"]).max()) // 4 * 4 + 4

    def thetas(self) -> np.ndarray:
        return np.float32(self.min_theta) + np.arange(self.angles).astype("f4") * self.theta

    def rhos(self) -> np.ndarray:
        return (np.arange(self.radii) - self.centre).astype("f4") * self.rho

    def untrimmed(self, rows: np.ndarray) -> np.ndarray:
        """Return the whole accumulator, from the trimmed rows."""
        votes = np.zeros((self.angles, self.radii), np.int32)
        for whole, row, first_bin in zip(votes, rows, self.table["first_bin"], strict=True):
            start = int(first_bin) + self.centre
            low, high = max(start, 0), min(start + self.span, self.radii)
            whole[low:high] = row[low - start : high - start]
        return votes


lattice_for = lru_cache(maxsize=16)(Lattice)


class Search(NamedTuple):
    """The lines that are wanted: those with over `threshold` votes."""

    lattice: Lattice
    threshold: int
    max_lines: int | None
    edges: float | Canny | None = None
    """If set, the input is an image. Its mask is `edges` with this threshold, or Canny's."""
