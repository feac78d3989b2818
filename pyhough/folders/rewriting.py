"""A page as its output holds it: turned or not, in its own format or in another."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pyhough import console
from pyhough.errors import InputError
from pyhough.files import kinds, scans
from pyhough.files.page import Picture
from pyhough.files.scans import Scan
from pyhough.files.writing import SAVE_OPTIONS, storable
from pyhough.folders.items import Item

Turn = Callable[[Any, scans.Dpi | None, int, bool], Any]
"""`turn(samples, dpi, sign, batch)`, where a sign of -1 turns the other way."""
_COLOURS_AT_ONCE = 1 << 12


def _nearest_indices(colours: NDArray[np.uint8], palette: NDArray[np.uint8]) -> NDArray[np.intp]:
    words = np.pad(colours, ((0, 0), (0, 0), (0, 4 - colours.shape[2]))).view(np.uint32)[..., 0]
    used = np.unique(words)
    each = used[:, None].view(np.uint8)[:, None, : colours.shape[2]].astype(np.int32)
    parts = np.array_split(each, len(each) // _COLOURS_AT_ONCE + 1)
    nearest = np.concatenate([((part - palette) ** 2).sum(2).argmin(1) for part in parts])
    return nearest[np.searchsorted(used, words)]


def _turned(scan: Scan, turn: Turn) -> NDArray[Any]:
    def turned(samples: NDArray[Any], batch: bool = False) -> NDArray[Any]:
        return turn(samples, scan.dpi, -1 if scan.is_mirrored else 1, batch)

    samples, channels = scan.samples, scan.samples.shape[2:]
    if scan.palette is not None:
        if samples.max() <= 1:
            return turned(samples > 0).astype(samples.dtype)
        colours = turned(scan.palette.take(samples, 0, mode="clip"))
        return _nearest_indices(colours, scan.palette).astype(samples.dtype)
    if scan.has_alpha and channels == (2,):
        return turned(samples[..., [0, 0, 0, 1]])[..., [0, 3]]
    if scan.has_alpha or channels in ((), (3,)):
        return turned(samples)
    # Inks, and other channels that are no colour. The paper is where there is least of them.
    planes = np.moveaxis(samples, 2, 0)
    if samples.dtype.kind != "u":
        return np.moveaxis(turned(planes, True), 0, 2)
    return np.moveaxis(~turned(~planes, True), 0, 2)


def _format_of(path: Path) -> str:
    if kinds.is_tiff(path):
        return "TIFF"
    suffix = path.suffix.lower()
    return (
        suffix
        if suffix in (".pbm", ".pgm", ".ppm", ".pnm", ".pfm")
        else Image.registered_extensions().get(suffix, suffix)
    )


def _converted(page: Picture, output: Path) -> Scan:
    """Its look, with its resolution and profile, and in one bit if it had one."""
    suffix, scan = output.suffix.lower(), page.scan
    was_bilevel = (scan.samples if scan else page.values).dtype == bool
    is_bilevel = was_bilevel and _format_of(output) in ("TIFF", "PNG", "BMP", ".pbm")
    values = page.values > 0 if is_bilevel else storable(page.values, suffix, output)
    loss = None
    if values.ndim == 3 and page.values.dtype == np.uint16:
        values = (values >> 8).astype(np.uint8) if values.dtype == np.uint16 else values
        loss = "its 16-bit colour became 8-bit"

    kind = kinds.PILLOW_FORMATS.get(suffix) or _format_of(output)
    dpi = scan and scan.upright_dpi
    options = {"dpi": dpi, "icc_profile": scan and scan.profile, **SAVE_OPTIONS.get(kind, {})}
    if kind == "TIFF":
        options["compression"] = "group4" if is_bilevel else "tiff_adobe_deflate"
    options = {name: value for name, value in options.items() if value}
    return scans.by_pillow(Image.fromarray(values), kind, options)._replace(dpi=dpi, loss=loss)


def rewritten(item: Item, page: Picture, turn: Turn | None) -> bytes | NDArray[Any]:
    """A file's content, or for a video or a .npy file, an array."""
    source, output = item.task.source, item.task.picture()
    if kinds.is_video(output) or output.suffix.lower() == ".npy":
        return (
            turn(page.values, page.scan and page.scan.upright_dpi, 1, False)
            if turn
            else page.values
        )
    keeps_format = _format_of(source) == _format_of(output)
    try:
        if keeps_format and not turn and not item.page_part and source.is_file():
            return source.read_bytes()
        scan = page.scan if keeps_format else _converted(page, output)
        if scan.copy and not turn:
            return scans.encoded(scan.copy)
        if scan.loss:
            console.notice(scan.loss)
        samples = _turned(scan, turn) if turn else scan.samples
        return scans.encoded(lambda file: scan.write(file, samples))
    except InputError:
        raise
    except (OSError, ValueError, KeyError, NotImplementedError) as error:
        raise InputError(f"cannot write {output}: {error}; try another --format") from None
