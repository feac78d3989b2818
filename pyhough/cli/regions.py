"""--region: a mask file, or a polygon's corners."""

import math
import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from pyhough.errors import InputError
from pyhough.files.reading import read_image
from pyhough.pictures.pixels import as_mask

_FARTHEST = 1e6


class Region:
    """The value of --region. Corners are in pixels, or with a %, in shares of the picture."""

    def __init__(self, text: str) -> None:
        is_polygon = re.fullmatch(r"[-\d.%, ;]+", text) and not os.path.lexists(text)
        self.file = None if is_polygon else Path(text)
        self._numbers = _corners(text) if is_polygon else ()
        self._mask: NDArray[np.bool_] | None = None

    def read(self) -> None:
        if self.file:
            self._mask = as_mask(read_image(self.file, mask=True))
            if not self._mask.any():
                raise InputError(f"the region {self.file} is all black, and white marks the inside")

    def mask(self, height: int, width: int) -> NDArray[np.bool_]:
        if self._mask is None:
            return _filled(self._numbers, height, width)
        if self._mask.shape != (height, width):
            size = "x".join(map(str, self._mask.shape[::-1]))
            raise InputError(f"the region {self.file} is {size}, and the picture {width}x{height}")
        return self._mask


def _corners(text: str) -> tuple[tuple[float, bool], ...]:
    """Return each number, and whether it is a per cent."""
    try:
        words = re.split(r"[, ;]+", text.strip())
        numbers = tuple((float(word.removesuffix("%")), word.endswith("%")) for word in words)
    except ValueError:
        numbers = ()
    if len(numbers) < 6 or len(numbers) % 2 or max(math.fabs(n) for n, _ in numbers) > _FARTHEST:
        raise ArgumentTypeError(f"{text!r} is not three or more corners, like 0,99,50,0,99,99")
    return numbers


@lru_cache(maxsize=2)
def _filled(numbers: tuple[tuple[float, bool], ...], height: int, width: int) -> NDArray[np.bool_]:
    sizes = (width, height) * (len(numbers) // 2)
    places = [
        n * size / 100 if is_share else n
        for (n, is_share), size in zip(numbers, sizes, strict=True)
    ]
    picture = Image.new("L", (width, height))
    ImageDraw.Draw(picture).polygon(places, 1)
    if not picture.getbbox():
        raise InputError(f"the region lies outside the picture, which is {width}x{height}")
    return np.asarray(picture).view(bool)


def add_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--region", type=Region, metavar="MASK|X,Y,...",
        help="where to look: a mask file, or a polygon's corners in pixels or like 45%%,60%%",
    )  # fmt: skip


def read(options: Namespace) -> list[Path]:
    """Read the region's file, once. Return its path, which no output may replace."""
    if options.region is None or options.region.file is None:
        return []
    options.region.read()
    return [options.region.file]


def mask_for(image: Any, options: Namespace) -> NDArray[np.bool_] | None:
    return options.region and options.region.mask(*image.shape[:2])
