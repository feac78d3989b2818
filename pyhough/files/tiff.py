"""Reading TIFF, through tifffile. A channel that is no colour counts as a page of its own."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import tifffile
from PIL import Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from pyhough.files import libtiff, tiff_pages
from pyhough.files.kinds import UnusableError
from pyhough.files.page import Page, Picture, Reading
from pyhough.files.stacks import SEQUENCE, Stack
from pyhough.files.tiff_stacks import Description
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.rasters import GRAY, INKS, RGB, Raster, Samples, mask_of

_COLOURS = {
    PHOTOMETRIC.MINISWHITE: GRAY,
    PHOTOMETRIC.MINISBLACK: GRAY,
    PHOTOMETRIC.PALETTE: GRAY,
    PHOTOMETRIC.MASK: GRAY,
    PHOTOMETRIC.RGB: RGB,
    PHOTOMETRIC.YCBCR: RGB,
    PHOTOMETRIC.CIELAB: RGB,
    PHOTOMETRIC.SEPARATED: INKS,
}
_ALPHAS = EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA
_SMALLEST_HEADER_BYTES = 54
_RAW = "it is a camera's raw file; develop it first"


class _Plane(NamedTuple):
    """Where one picture lies in the file."""

    page: Any
    channels: tuple[int, ...]
    depth: int = 0
    """The slice, where a page is a volume."""
    repeat: int = 0
    """The count of pictures before this one, where one header stands for a whole stack."""


def _alpha_of(key: Any) -> int | None:
    colours = _COLOURS.get(key.photometric, GRAY)
    kinds = key.extrasamples or (_ALPHAS[1:] if colours == RGB else ())
    found = [colours + number for number, kind in enumerate(kinds) if kind in _ALPHAS]
    return found[0] if found and found[0] < key.samplesperpixel else None


def _planes_of(page: Any, key: Any, how: Reading, repeat: int = 0) -> list[_Plane]:
    """List a page's pictures. `key` is the header with its form, which pages may share."""
    every, alpha = range(key.samplesperpixel), _alpha_of(key)
    first = *every[: _COLOURS.get(key.photometric, GRAY)], *([] if alpha is None else [alpha])
    parts = [tuple(every)] if how.with_scan else [first, *((n,) for n in every if n not in first)]
    planes = [_Plane(page, part, z, repeat) for part in parts for z in range(key.imagedepth)]
    return planes if key.shaped[0] > 1 else sorted(planes, key=lambda plane: plane.depth)


def _stack_of(series: Any, how: Reading, **place: int) -> tuple[Stack, list[_Plane]]:
    key = series.keyframe
    if series.is_truncated:
        repeats = range(series.size // key.size)
        if series.dataoffset + series.nbytes > key.parent.filehandle.size:
            raise UnusableError("the file is truncated")
        planes = [plane for repeat in repeats for plane in _planes_of(key, key, how, repeat)]
    else:
        planes = [plane for page in series for plane in _planes_of(page, key, how)]
    own = "YXS" if len(planes[0].channels) > 1 else "YX"
    axes = [
        (a, n) for a, n in zip(series.axes, series.shape, strict=True) if a not in own and n > 1
    ]
    if math.prod(length for _, length in axes) != len(planes):
        axes = [("I", len(planes))] if len(planes) > 1 else []
    letters = "".join(axis for axis, _ in axes).replace("S", "C")
    dialect = series.kind if series.kind in ("imagej", "shaped") else "ome"
    return Stack(letters, tuple(n for _, n in axes), dialect, **place), planes  # type: ignore[arg-type]


def _plain_stack(tiff: Any, how: Reading) -> tuple[Stack, list[_Plane]]:
    """Take the pages in their order, but for previews and masks of other pages."""
    pages = [page.aspage() for page in tiff.pages]
    if len(pages) > 1 or (pages and pages[0].subifds):
        pages = [page for page in pages if not (page.is_reduced or page.is_mask)]
    if not pages:
        raise UnusableError(_RAW if tiff.pages and tiff.pages[0].subifds else "it has no picture")
    planes = [plane for page in pages for plane in _planes_of(page, page, how)]
    channels = len({plane.channels for plane in planes})
    axes = {"I": len(planes)}
    if channels * len(pages) == len(planes) and len({page.shaped for page in pages}) == 1:
        axes = {"I": len(pages), "C": channels}
    axes = {axis: length for axis, length in axes.items() if length > 1}
    return Stack("".join(axes), tuple(axes.values())), planes


def _check_usable(path: Path, page: Any) -> None:
    key = page.keyframe
    if key.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW):
        raise UnusableError(_RAW)
    is_odd_lab = key.photometric == PHOTOMETRIC.CIELAB and (key.shaped[4], key.bitspersample) != (
        3,
        8,
    )
    if key.photometric not in _COLOURS or is_odd_lab:
        space = getattr(key.photometric, "name", key.photometric)
        raise UnusableError(f"it has {key.bitspersample}-bit samples in the colour space {space}")
    if key.samplesperpixel < _COLOURS[key.photometric]:
        raise UnusableError("it is damaged: it has too few channels for its colours")
    if key.dtype is None or key.dtype.kind == "c":
        kind = "complex samples" if key.dtype else f"odd samples of {key.bitspersample} bits"
        raise UnusableError(f"it has {kind}")
    check_image_size(path, key.imagelength, key.imagewidth)
    if len(page.dataoffsets) < math.prod(key.chunked) and not key.is_contiguous:
        raise UnusableError("it is damaged: it has too few strips or tiles for its size")
    # Some writers overstate the size of uncompressed data.
    counts = [key.nbytes] if key.is_contiguous else page.databytecounts
    ends = map(sum, zip(page.dataoffsets, counts, strict=False))
    if max(ends, default=0) > page.parent.filehandle.size:
        raise UnusableError("the file is truncated")


def _decode_band(page: Any, band: int) -> Samples:
    """Decode one of the bands that a page stores one after another, and leave the others."""
    key = page.keyframe
    values = np.full(key.shaped[1:], key.nodata, key.dtype)
    count = len(page.dataoffsets) // key.shaped[0]
    part = slice(band * count, (band + 1) * count)
    segments = page.parent.filehandle.read_segments(
        page.dataoffsets[part], page.databytecounts[part]
    )
    for content, number in segments:
        block, (_, z, y, x, _), _ = key.decode(
            content, part.start + number, jpegtables=key.jpegtables
        )
        if block is not None:
            room = values[z : z + block.shape[0], y : y + block.shape[1], x : x + block.shape[2]]
            room[...] = block[: room.shape[0], : room.shape[1], : room.shape[2]]
    return values


def _decode(path: Path, page: Any, _offset: int, repeat: int, band: int | None) -> Samples:
    """Return (depth, h, w, channels) of the page, or of one of its bands.

    tifffile hashes a page by its form, so a cache needs the offset as well.
    """
    key, file = page.keyframe, page.parent.filehandle
    if repeat:
        file.seek(page.dataoffsets[0] + repeat * key.nbytes)
        values = file.read_array(page.parent.byteorder + key.dtype.char, key.size)
        values = values.reshape(key.shaped)[slice(None) if band is None else [band]]
    elif band is not None:
        return _decode_band(page, band)
    elif tiff_pages.needs_converting(key):
        return libtiff.decode(path, page, asrgb=True)[None, ..., :RGB]
    elif key.compression in tiff_pages.FAXES:  # tifffile is slower, and passes over damage.
        values = libtiff.decode(path, page).reshape(key.shaped)
    else:
        values = page.asarray(squeeze=False, maxworkers=1).reshape(key.shaped)
    return values[0] if len(values) == 1 else np.moveaxis(values[..., 0], 0, -1)


def _palette_of(key: Any) -> Samples:
    """Return a palette in 8 bits. Some writers store 8 bits in place of 16."""
    colours = key.colormap.T
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)


def _raster(key: Any, samples: Samples, channels: Sequence[int], how: Reading) -> Raster:
    orientation, bits = key.tags.valueof("Orientation"), key.bitspersample
    alpha = _alpha_of(key) if channels[0] == 0 else None
    raster = Raster(
        samples,
        min(_COLOURS[key.photometric], samples.shape[2]),
        alpha=None if alpha is None or alpha >= samples.shape[2] else channels.index(alpha),
        top=2**bits - 1 if isinstance(bits, int) else None,
        missing=key.nodata if "GDAL_NODATA" in key.tags else None,
        is_premultiplied=EXTRASAMPLE.ASSOCALPHA in key.extrasamples,
        orientation=orientation if isinstance(orientation, int) else 1,
    )
    # ImageJ's tables are for the screen alone, and tifffile marks any array of bools as inverted.
    if key.parent.is_imagej or (key.parent.is_shaped and bits == 1 and how.take is mask_of):
        return raster
    palette = _palette_of(key) if key.photometric == PHOTOMETRIC.PALETTE else None
    return raster._replace(palette=palette, is_inverted=key.photometric == PHOTOMETRIC.MINISWHITE)


def _read(path: Path, plane: _Plane, decode: Callable[..., Samples], how: Reading) -> Picture:
    page, channels, depth, repeat = plane
    if page is None:
        raise UnusableError("a page that its description lists is missing")
    _check_usable(path, page)
    key = page.keyframe
    band = channels[0] if key.shaped[0] > 1 and len(channels) == 1 else None
    samples = decode(path, page, page.offset, repeat, band)[depth]
    if band is None and len(channels) < samples.shape[2]:
        samples = samples[..., list(channels)]
    raster = _raster(key, samples, channels, how)
    scan = tiff_pages.scan_of(page.aspage(), raster) if how.with_scan else None
    if key.photometric == PHOTOMETRIC.CIELAB:
        lab = Image.frombytes("LAB", (key.imagewidth, key.imagelength), samples.tobytes())
        raster = raster._replace(samples=np.asarray(lab.convert("RGB")))
    return Picture(how.take(raster), scan)


def _is_cut_short(tiff: Any, stacks: Sequence[tuple[Stack, list[_Plane]]]) -> bool:
    pictures = sum(len(plane.channels) for _, planes in stacks for plane in planes)
    if len(tiff.pages) == 1 and (tiff.imagej_metadata or {}).get("images", 1) > pictures:
        return True
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    return any(tiff.filehandle.read(tiff.tiff.offsetsize))


def pages(path: Path, file: BinaryIO, how: Reading) -> Iterator[Page]:
    # These three kinds of file would draw in their neighbours, or guess where their pages lie.
    with tifffile.TiffFile(file, is_scanimage=False, is_mmstack=False, is_ndtiff=False) as tiff:
        with suppress(IndexError):  # A sound file has no room for so many headers.
            tiff.pages.get(tiff.filehandle.size // _SMALLEST_HEADER_BYTES + 1)
            raise UnusableError("it is damaged: its pages form a loop")
        description = Description(tiff)
        found = description.series()
        stacks = [_stack_of(s, how, number=n, total=len(found)) for n, s in enumerate(found, 1)]
        stacks = stacks or [_plain_stack(tiff, how)]
        is_cut_short = _is_cut_short(tiff, stacks)
        decode = lru_cache(1)(_decode)  # The channels or slices of one page are decoded together.
        for stack, planes in stacks:
            stack = SEQUENCE if is_cut_short else description.completed(stack)
            is_sorted = how.by_volume and stack.size
            for index in stack.volumes().ravel().tolist() if is_sorted else range(len(planes)):
                yield Page(partial(_read, path, planes[index], decode, how), stack, (index,))
        if is_cut_short:
            raise UnusableError(f"the file is truncated after page {len(tiff.pages)}")
