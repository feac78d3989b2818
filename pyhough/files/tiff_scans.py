"""TIFF pages in their own form, each written as a file of one page."""

from functools import partial
from typing import Any, BinaryIO

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, RESUNIT

from pyhough.files import scans
from pyhough.files.scans import Samples, Scan
from pyhough.pictures.pillow_images import upright

_PREDICTOR, _T4_OPTIONS, _ORIENTATION, _SOFTWARE = 317, 292, 274, 305
_NOTES = 269, 271, 272, 285, 305, 306, 315, 33432  # its name, scanner, software, date and authors
_PILLOW_CODINGS = {
    1: "raw",
    2: "tiff_ccitt",
    3: "group3",
    4: "group4",
    5: "tiff_lzw",
    6: "jpeg",
    7: "jpeg",
    8: "tiff_adobe_deflate",
    32773: "packbits",
    32946: "tiff_deflate",
}
_JPEG_QUALITY = 92


def palette_of(page: Any) -> NDArray[np.uint8]:
    """A row of red, green and blue for each index. Some writers store 8 bits in place of 16."""
    colours: NDArray[np.uint16] = page.colormap.T
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)


def _resolution(page: Any, orientation: int) -> scans.Dpi | None:
    """In the page's own unit, once it is upright."""
    pairs = [page.tags.valueof(name) for name in ("XResolution", "YResolution")]
    if not all(isinstance(pair, tuple) and pair[1] for pair in pairs):
        return None
    return scans.turned_dpi(scans.sound_dpi([pair[0] / pair[1] for pair in pairs]), orientation)


def _dpi(page: Any, orientation: int) -> scans.Dpi | None:
    resolution = _resolution(page, orientation)
    inch = 2.54 if page.resolutionunit == RESUNIT.CENTIMETER else 1
    return resolution and (inch * resolution[0], inch * resolution[1])


def _notes(page: Any) -> dict[int, str]:
    found = {code: page.tags.valueof(code) for code in _NOTES}
    return {code: text for code, text in found.items() if isinstance(text, str) and text.isascii()}


def _tifffile_options(page: Any, orientation: int) -> dict[str, Any]:
    resolution, notes = _resolution(page, orientation), _notes(page)
    return {
        "byteorder": "<",
        "metadata": None,
        "photometric": page.photometric,
        "compression": page.compression,
        "iccprofile": page.iccprofile,
        "resolution": resolution,
        "resolutionunit": resolution and page.resolutionunit,
        "software": notes.pop(_SOFTWARE, False),
        "extratags": [(code, "s", 0, text, True) for code, text in notes.items()],
    }


def _copier(page: Any, orientation: int) -> Any:
    """A JPEG page's strips, which decoding and encoding would change."""
    found = page.parent.filehandle.read_segments(page.dataoffsets, page.databytecounts, sort=False)
    segments = [content for content, _ in found]
    options = _tifffile_options(page, 1)
    options["extratags"].append((_ORIENTATION, "H", 1, orientation, True))
    options |= {"tile": page.tile} if page.is_tiled else {"rowsperstrip": page.rowsperstrip}
    options |= {
        "shape": page.shape,
        "dtype": page.dtype,
        "planarconfig": page.planarconfig,
        "jpegtables": page.jpegtables,
        "subsampling": page.subsampling,
        "compressionargs": {"outcolorspace": page.photometric},
    }
    return lambda file: tifffile.imwrite(file, iter(segments), **options)


def _write_inverted(write: scans.Writer, file: BinaryIO, samples: Samples) -> None:
    """White as 0, as in most faxes. Pillow would invert the pixels one by one, for seconds."""
    write(file, ~samples)
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        tiff.pages.first.tags["PhotometricInterpretation"].overwrite(PHOTOMETRIC.MINISWHITE)


def of_pillow_page(page: Any, picture: Image.Image, orientation: int) -> Scan:
    """Pillow has turned it upright."""
    tags: dict[int, Any] = _notes(page)
    is_inverted = page.photometric == PHOTOMETRIC.MINISWHITE and picture.mode in ("1", "L")
    tags |= {
        code: page.tags.valueof(code) for code in (_PREDICTOR, _T4_OPTIONS) if code in page.tags
    }
    options = {
        "compression": _PILLOW_CODINGS.get(page.compression, "tiff_adobe_deflate"),
        "tiffinfo": tags,
        "icc_profile": page.iccprofile,
    }
    if resolution := _resolution(page, orientation):
        options |= {
            "x_resolution": resolution[0],
            "y_resolution": resolution[1],
            "resolution_unit": int(page.resolutionunit),
        }
    if options["compression"] == "jpeg":
        options["quality"] = _JPEG_QUALITY
        picture = picture.convert("YCbCr") if page.photometric == PHOTOMETRIC.YCBCR else picture
    scan = scans.by_pillow(picture, "TIFF", options)._replace(dpi=_dpi(page, orientation))
    if is_inverted:
        scan = scan._replace(write=partial(_write_inverted, scan.write))
    if page.compression == COMPRESSION.JPEG:
        return scan._replace(copy=_copier(page, orientation))
    if page.compression == COMPRESSION.OJPEG:
        return scan._replace(loss="its old-style JPEG was encoded anew")
    if page.bitspersample in (2, 4) or (page.bitspersample, picture.mode) == (1, "P"):
        return scan._replace(loss=f"its {page.bitspersample}-bit samples are stored in 8 bits")
    return scan


def of_samples(page: Any, samples: Samples, orientation: int) -> Scan:
    """`samples` are (h, w, channels), as stored."""
    samples = upright(samples[..., 0] if samples.shape[2] == 1 else samples, orientation)
    options = _tifffile_options(page, orientation)
    loss = None
    bits = page.bitspersample
    options |= {
        "predictor": page.predictor,
        "extrasamples": page.extrasamples or None,
        "colormap": page.colormap,
    }
    options["planarconfig"] = "contig" if samples.ndim == 3 else None
    if bits == 1:
        samples, options["compression"] = samples > 0, None
    elif bits != 8 * samples.itemsize and page.compression == 1 and isinstance(bits, int):
        options["bitspersample"] = bits
    elif bits != 8 * samples.itemsize:
        loss = f"its {bits}-bit samples are stored in {8 * samples.itemsize} bits, unscaled"
    if page.compression not in tifffile.TIFF.COMPRESSORS:
        options["compression"], loss = (
            COMPRESSION.ADOBE_DEFLATE,
            f"its {page.compression.name} became deflate",
        )
    if (
        page.compression == COMPRESSION.JPEG and page.photometric == PHOTOMETRIC.YCBCR
    ):  # whose decoder gives RGB
        options["photometric"] = "rgb"
    return Scan(
        samples,
        partial(tifffile.imwrite, **options),
        _dpi(page, orientation),
        page.iccprofile,
        has_alpha=tuple(page.extrasamples) == (EXTRASAMPLE.UNASSALPHA,)
        and samples.shape[2:] in ((2,), (4,)),
        palette=palette_of(page) if page.photometric == PHOTOMETRIC.PALETTE else None,
        copy=_copier(page, orientation) if page.compression == COMPRESSION.JPEG else None,
        loss=loss,
    )
