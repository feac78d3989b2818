"""TIFF. tifffile reads the headers, and each page's header picks its decoder.

Pillow takes compressed pictures of up to 8 bits, faxes and JPEGs among them. tifffile takes the
rest: signed, float and wide samples, planes, extra samples and volumes.
"""

import copy
import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, SAMPLEFORMAT

from pyhough.errors import Notice
from pyhough.files import tiff_scans
from pyhough.files.kinds import UnusableError
from pyhough.files.page import MIN_IS_WHITE, Page, Picture, Reading, palette_disguise
from pyhough.files.pillow_files import disguise_of, stored_values
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.pillow_images import full_scale, look_of, upright, with_alpha

_COLOURS = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.MASK: 1,
    PHOTOMETRIC.SEPARATED: 4,
}
_CAMERA_RAW = PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW
_PILLOWS_ALONE = (
    COMPRESSION.CCITTRLE,
    COMPRESSION.CCITTFAX3,
    COMPRESSION.CCITTFAX4,
    COMPRESSION.OJPEG,
)
_COMMON_CODINGS = (
    COMPRESSION.LZW,
    COMPRESSION.ADOBE_DEFLATE,
    COMPRESSION.PACKBITS,
    COMPRESSION.DEFLATE,
)
_COMPLEX = SAMPLEFORMAT.COMPLEXINT, SAMPLEFORMAT.COMPLEXIEEEFP


def _is_ordinary(page: Any) -> bool:
    if page.compression in (*_PILLOWS_ALONE, COMPRESSION.JPEG) or page.photometric in (
        PHOTOMETRIC.YCBCR,
        PHOTOMETRIC.CIELAB,
    ):
        return page.bitspersample in (1, 8) and (page.samplesperpixel in (1, 3, 4))
    return (
        page.compression in _COMMON_CODINGS
        and page.sampleformat == SAMPLEFORMAT.UINT
        and page.bitspersample in (1, 2, 4, 8)
        and page.samplesperpixel == _COLOURS.get(page.photometric)
        and page.photometric != PHOTOMETRIC.MASK
        and (page.planarconfig, page.imagedepth, page.fillorder) == (1, 1, 1)
        and (page.bitspersample == 8 or page.samplesperpixel == 1)
    )


def _by_pillow(page: Any, picture: Image.Image, how: Reading) -> Picture:
    """Pillow turns a TIFF upright itself."""
    picture.seek(page.index)
    is_inverted = page.photometric == PHOTOMETRIC.MINISWHITE
    if how.stored:
        found = Picture(stored_values(picture, 2**page.bitspersample - 1, inverted=is_inverted))
    else:
        found = Picture(look_of(picture), MIN_IS_WHITE if is_inverted else disguise_of(picture))
    scan = tiff_scans.of_pillow_page(page, picture, _orientation(page)) if how.with_scan else None
    return found._replace(scan=scan)


def _white_of(values: NDArray[Any]) -> float:
    if values.dtype.kind == "f":
        return max(1.0, float(values.max(where=np.isfinite(values), initial=0)))
    return np.iinfo(values.dtype).max


def _inverted(values: NDArray[Any]) -> NDArray[Any]:
    return _white_of(values) - values if values.dtype.kind == "f" else ~values


def _times(values: NDArray[Any], factor: NDArray[Any]) -> NDArray[Any]:
    product = values * factor
    if values.dtype.kind != "f":
        product = np.rint(np.minimum(product, _white_of(values)))
    return product.astype(values.dtype)


def _look(page: Any, colours: NDArray[Any], alpha: NDArray[Any] | None) -> Picture:
    """Both have a last axis of samples."""
    disguise = None
    if page.photometric == PHOTOMETRIC.PALETTE:
        palette = tiff_scans.palette_of(page)
        disguise = palette_disguise(palette, np.flatnonzero(np.bincount(colours.ravel())))
        colours = palette[colours[..., 0]]
    elif page.sampleformat == SAMPLEFORMAT.UINT and isinstance(page.bitspersample, int):
        colours = full_scale(colours, page.bitspersample)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        colours, disguise = _inverted(colours), MIN_IS_WHITE
    elif page.photometric == PHOTOMETRIC.SEPARATED:
        colours = _inverted(colours)
        colours = _times(colours[..., :3], colours[..., 3:] / _white_of(colours))
    if alpha is None:
        return Picture(colours, disguise)
    if page.sampleformat == SAMPLEFORMAT.UINT:
        alpha = full_scale(alpha, page.bitspersample)
    if EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
        colours = _times(colours, _white_of(alpha) / np.where(alpha > 0, alpha, np.inf))
    return Picture(_joined(colours, alpha), disguise)


def _joined(colours: NDArray[Any], alpha: NDArray[Any]) -> NDArray[Any]:
    if colours.shape[2] == 1:
        return with_alpha(colours[..., 0], alpha[..., 0])
    return np.concatenate([colours, alpha], -1)


def _check_usable(path: Path, page: Any) -> None:
    if page.sampleformat in _COMPLEX:
        raise UnusableError("it has complex samples")
    if page.photometric in _CAMERA_RAW:
        raise UnusableError("it is a camera's raw file; develop it first")
    if page.photometric not in _COLOURS and not _is_ordinary(page):
        space = getattr(page.photometric, "name", page.photometric)
        raise UnusableError(f"it has {page.bitspersample}-bit samples in the colour space {space}")
    if page.dtype is None:
        raise UnusableError(f"it has samples of {page.bitspersample} bits in an unknown format")
    check_image_size(path, page.imagelength, page.imagewidth)
    # Some writers overstate the size of uncompressed data.
    counts = [page.nbytes] if page.is_contiguous else page.databytecounts
    ends = map(sum, zip(page.dataoffsets, counts, strict=False))
    if max(ends, default=0) > page.parent.filehandle.size:
        raise UnusableError("the file is truncated")


def _orientation(page: Any) -> int:
    value = page.tags.valueof("Orientation", 1)
    return value if isinstance(value, int) else 1


def _from_samples(path: Path, page: Any, samples: NDArray[Any], how: Reading) -> Picture:
    """`samples` are (planes, h, w, samples of a pixel), where one of the two counts is 1."""
    samples = np.moveaxis(samples[..., 0], 0, -1) if len(samples) > 1 else samples[0]
    samples = samples.astype(np.uint8 if samples.dtype == bool else samples.dtype.newbyteorder("="))
    if (
        page.photometric not in _COLOURS and page.compression != COMPRESSION.JPEG
    ):  # whose decoder gives RGB
        raise UnusableError(f"it has pages in {page.photometric.name} among pages of another type")
    count = _COLOURS.get(page.photometric, 3)
    kinds = [*page.extrasamples] or (
        [EXTRASAMPLE.UNASSALPHA] if page.photometric == PHOTOMETRIC.RGB else []
    )
    at = next(
        (
            count + i
            for i, kind in enumerate(kinds)
            if kind in (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
        ),
        0,
    )
    colours = samples[..., :count]
    alpha = samples[..., at : at + 1] if 0 < at < samples.shape[2] else None
    if count == 1 and samples.shape[2] > 1 + (alpha is not None):
        message = f"{path} has {samples.shape[2]} channels that are not colours; the first was used"
        warnings.warn(message, Notice, 2)
    if not how.stored or page.photometric == PHOTOMETRIC.SEPARATED:
        values, disguise, _ = _look(page, colours, alpha)
    elif alpha is None or page.photometric == PHOTOMETRIC.PALETTE:
        values, disguise = colours, None
    else:
        values, disguise = _joined(colours, alpha), None
    values = values[..., 0] if values.shape[2] == 1 else values
    scan = tiff_scans.of_samples(page, samples, _orientation(page)) if how.with_scan else None
    return Picture(upright(values, _orientation(page)), disguise, scan)


def _pictures(tiff: Any) -> Iterator[Any]:
    """The pages that are no preview or mask of another."""
    found = False
    for page in tiff.pages:
        is_alone = not (page.subifds or tiff.pages.is_multipage)
        if is_alone or not (page.is_reduced or page.is_mask):
            found = True
            yield page
    if not found:
        is_raw = bool(tiff.pages) and tiff.pages.first.subifds
        raise UnusableError(
            "it is a camera's raw file; develop it first" if is_raw else "the file is truncated"
        )
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    if any(tiff.filehandle.read(tiff.tiff.offsetsize)):
        raise UnusableError(f"the file is truncated after page {len(tiff.pages)}")


def _slices(tiff: Any, page: Any) -> tuple[int, Any]:
    """How many pictures a page stands for, and a function that gives them: (planes, n, h, w, s)."""
    # ImageJ past 4 GB, MetaMorph and tifffile can write one header for a whole stack.
    if not tiff.pages.is_multipage and (tiff.is_imagej or tiff.is_stk or tiff.is_shaped):
        series = tiff.series[0]
        if series.is_truncated:
            if series.dataoffset + series.nbytes > tiff.filehandle.size:
                raise UnusableError("the file is truncated")
            whole = series.asarray(out="memmap").reshape(-1, *page.shaped)
            return len(whole), lambda: whole[:, :, 0].swapaxes(0, 1)
        if (tiff.imagej_metadata or {}).get("images", 1) > page.samplesperpixel:
            raise UnusableError("the file is truncated")
    return page.imagedepth, cache(lambda: page.asarray(squeeze=False, maxworkers=1))


def pages(path: Path, file: BinaryIO, how: Reading) -> Iterator[Page]:
    with ExitStack() as stack:
        try:
            tiff = stack.enter_context(tifffile.TiffFile(file, is_scanimage=False))
        except (tifffile.TiffFileError, struct.error):
            raise UnusableError("it is damaged or truncated") from None

        @cache
        def pillow() -> Image.Image:  # libtiff moves its file's position, so it gets its own
            is_pipe = isinstance(file, io.BytesIO)
            return Image.open(copy.copy(file) if is_pipe else stack.enter_context(path.open("rb")))

        def read(page: Any, decode: Any, depth: int) -> Picture:
            _check_usable(path, page)
            pillow_opens = _is_ordinary(tiff.pages.first) and not (
                tiff.is_bigtiff and tiff.byteorder == ">"
            )
            if _is_ordinary(page) and (pillow_opens or page.compression in _PILLOWS_ALONE):
                return _by_pillow(page, pillow(), how)
            return _from_samples(path, page, decode()[:, depth], how)

        for page in _pictures(tiff):
            count, decode = _slices(tiff, page)
            for depth in range(count):
                yield Page(partial(read, page, decode, depth))
