"""A page as its output holds it: turned or not, in its own format or in another."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pyhough.errors import InputError
from pyhough.files import kinds, writing
from pyhough.files.page import Dpi, Picture, Scan
from pyhough.folders.items import Item
from pyhough.pictures.rasters import MIRRORING, RGB, Samples, nearest_indices, plain_raster

Turn = Callable[[Samples, Dpi | None, int, bool], Samples]
"""`turn(samples, dpi, sign, batch)`, where a sign of -1 turns the other way."""


def _turned(scan: Scan, turn: Turn) -> Samples:
    raster = scan.raster

    def turned(samples: Samples, batch: bool = False) -> Samples:
        return turn(samples, scan.dpi, -1 if raster.orientation in MIRRORING else 1, batch)

    samples, channels = raster.samples, raster.samples.shape[2]
    if raster.palette is not None and channels == 1:
        if samples.max() <= 1:
            return turned(samples > 0).astype(samples.dtype)
        colours = turned(raster.palette.take(samples[..., 0], 0, mode="clip"))
        return nearest_indices(colours, raster.palette).astype(samples.dtype)[..., None]
    has_alpha = raster.alpha == raster.colours == channels - 1 and not raster.is_premultiplied
    if has_alpha and channels == 2:
        return turned(samples[..., [0, 0, 0, 1]])[..., [0, 3]]
    if channels in (1, RGB) or (has_alpha and raster.colours == RGB):
        return turned(samples)
    # Inks, and other channels that are no colour, are turned one by one.
    return np.moveaxis(turned(np.moveaxis(samples, 2, 0), True), 0, 2)


def _format_of(path: Path) -> Any:
    suffix = kinds.suffix_of(path)
    return next(
        (each for each in (kinds.TIFF_SUFFIXES, kinds.JPEG_SUFFIXES) if suffix in each), suffix
    )


def _converted(page: Picture, output: Path) -> Scan:
    """Take a page's look, with its resolution and profile, and in one bit if it had one."""
    scan, is_tiff = page.scan, kinds.is_tiff(output)
    was_bilevel = (scan.raster.samples if scan else page.values).dtype == bool
    has_one_bit = is_tiff or kinds.suffix_of(output) in (".png", ".bmp", ".pbm")
    is_bilevel = was_bilevel and has_one_bit and page.values.ndim == 2
    values = page.values > 0 if is_bilevel else writing.storable(page.values, output)
    # A profile for inks says nothing of the RGB that they became.
    profile = scan.profile if scan and scan.raster.colours <= RGB else None
    encode: Any = partial(writing.encode, path=output)
    if is_tiff:
        from pyhough.files.tiff_pages import converted as encode  # tifffile would slow every start.
    return Scan(plain_raster(values), partial(encode, dpi=page.dpi, profile=profile), page.dpi)


def rewritten(item: Item, page: Picture, turn: Turn | None) -> Any:
    """Return a file's bytes or a TIFF's CodedPage; or for a video, NIfTI or .npy, an array."""
    source, output = item.task.source, item.task.picture()
    if kinds.is_video(output) or kinds.is_nifti(output) or kinds.suffix_of(output) == ".npy":
        return turn(page.values, page.dpi, 1, False) if turn else page.values
    keeps_format = _format_of(source) == _format_of(output)
    try:
        if keeps_format and not turn and not item.page_part and source.is_file():
            return source.read_bytes()
        # A file's content need not be what its suffix says.
        is_own = keeps_format and page.scan and page.scan.is_tiff == kinds.is_tiff(output)
        scan = page.scan if is_own and page.scan else _converted(page, output)
        if scan.original and not turn:
            return scan.original
        return scan.encode(_turned(scan, turn) if turn else scan.raster.samples)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(f"cannot write {output}: {error}; try another --format") from None
