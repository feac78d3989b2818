"""One page of a TIFF, coded and ready to go into a file: a plain one, or one in another's form."""

import io
from functools import partial
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
import tifffile
from tifffile import COMPRESSION, DATATYPE, PHOTOMETRIC, RESUNIT

from pyhough.files import tiff_exif
from pyhough.files.kinds import LOSSY_QUALITY
from pyhough.files.page import Dpi, Scan, sound_dpi
from pyhough.pictures.rasters import Raster, Samples

FAXES = COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4
_JPEGS = COMPRESSION.OJPEG, COMPRESSION.JPEG
_DESCRIPTION, _HISTORY = 270, 37395
# Lab's a and b are signed. With their top bits flipped, they can be averaged as bytes.
_LAB_SIGNS = np.array([0, 128, 128], np.uint8)
# These tags go with the old pixels: their coding, their place on a map, and Photoshop's layers.
_NO_NOTES = {254, 255, 282, 283, 292, 293, 296, 347, *range(512, 522), 529, 530, 531, 532}
_NO_NOTES |= {33550, 33922, 34264, 34675, 37724, 50674, *tifffile.TIFF.TAG_FILTERED}


class CodedPage(NamedTuple):
    segments: list[Any]
    """The bytes of its strips or tiles."""
    options: dict[str, Any]
    """The arguments with which tifffile writes them."""
    patches: dict[str, Any]
    """The tags that tifffile would refuse, and that are overwritten once the file is whole."""
    byteorder: str = "<"
    directories: tiff_exif.Directory = []  # noqa: RUF012


def plain(values: Samples) -> CodedPage:
    """Take gray, RGB or RGBA as it is, with no compression."""
    photometric = PHOTOMETRIC.RGB if values.ndim == 3 else PHOTOMETRIC.MINISBLACK
    options = {"shape": values.shape, "dtype": values.dtype, "photometric": photometric}
    options["planarconfig"] = "contig" if values.ndim == 3 else None
    stored = np.ascontiguousarray(values, values.dtype.newbyteorder("<"))
    return CodedPage([stored.reshape(-1).view(np.uint8).data], options, {})


def _copy(page: Any) -> CodedPage:
    """Take a page's strips and their form, without decoding them."""
    found = page.parent.filehandle.read_segments(page.dataoffsets, page.databytecounts, sort=False)
    options = {
        "shape": page.shape,
        "dtype": np.dtype(np.uint8) if page.dtype == bool else page.dtype,
        "photometric": page.photometric,
        "planarconfig": page.planarconfig if page.samplesperpixel > 1 else None,
        "extrasamples": page.extrasamples or None,
        "compression": page.compression,
        "predictor": page.predictor,
    }
    options |= {"tile": page.tile} if page.is_tiled else {"rowsperstrip": page.rowsperstrip}
    if page.compression == COMPRESSION.JPEG:
        options |= {"jpegtables": page.jpegtables, "bitspersample": page.bitspersample}
        options["subsampling"] = page.subsampling or (1, 1)
        options["compressionargs"] = {"outcolorspace": page.photometric}
    return CodedPage([content or b"" for content, _ in found], options, {}, page.parent.byteorder)


def _through_a_file(content: bytes) -> CodedPage:
    with tifffile.TiffFile(io.BytesIO(content)) as tiff:
        return _copy(tiff.pages.first)


def _compressed(samples: Samples, **form: Any) -> CodedPage:
    samples = samples[..., 0] if samples.shape[2:] == (1,) else samples
    form["planarconfig"] = "contig" if samples.ndim == 3 else None
    tifffile.imwrite(file := io.BytesIO(), samples, metadata=None, maxworkers=1, **form)
    return _through_a_file(file.getvalue())


def _packed(samples: Samples, bits: int, form: dict[str, Any]) -> CodedPage:
    """Code samples that are no whole bytes. tifffile is told that they are, and deflated."""
    (height, width, channels), compression = samples.shape, form["compression"]
    dtype = np.dtype(np.uint8) if samples.dtype == bool else samples.dtype
    if compression in FAXES:
        coded = imagecodecs.tiff_encode(
            np.ascontiguousarray(samples[..., 0], bool),
            compression=compression, photometric=1, rowsperstrip=height,
        )  # fmt: skip
        page = _through_a_file(coded)
    else:
        whole = np.ascontiguousarray(samples, dtype)
        packed = imagecodecs.packints_encode(whole, bits, runlen=width * channels)
        page = _compressed(
            np.frombuffer(packed, np.uint8).reshape(height, -1), compression=compression
        )
    options = page.options | {
        "shape": samples.shape if channels > 1 else (height, width),
        "dtype": dtype,
        "planarconfig": "contig" if channels > 1 else None,
        "compression": COMPRESSION.ADOBE_DEFLATE,
    }
    options |= {name: form.get(name) for name in ("photometric", "extrasamples")}
    patches = {"Compression": compression, "BitsPerSample": (bits,) * channels}
    return CodedPage(page.segments, options, patches, form["byteorder"])


def converted(samples: Samples, dpi: Dpi | None, profile: bytes | None) -> CodedPage:
    """Code a scan that came in another format: in Group 4 if it has one bit, or else deflated."""
    form = {"photometric": PHOTOMETRIC.RGB if samples.shape[2] > 1 else PHOTOMETRIC.MINISBLACK}
    if samples.dtype == bool:
        page = _packed(samples, 1, form | {"compression": COMPRESSION.CCITTFAX4, "byteorder": "<"})
    else:
        page = _compressed(samples, compression=COMPRESSION.ADOBE_DEFLATE, **form)
    return page._replace(options=page.options | {"resolution": dpi, "iccprofile": profile})


def needs_converting(page: Any) -> bool:
    """Say whether tifffile cannot give this page as RGB, so that another library has to."""
    is_luma = page.photometric == PHOTOMETRIC.YCBCR
    is_plain_jpeg = page.compression == COMPRESSION.JPEG and page.planarconfig == 1
    is_old_jpeg = page.compression == COMPRESSION.OJPEG and page.samplesperpixel > 1
    return is_old_jpeg or (is_luma and not is_plain_jpeg)


def _form_of(page: Any) -> dict[str, Any]:
    """Return the arguments with which tifffile codes samples as this page has them."""
    is_known = page.compression in tifffile.TIFF.COMPRESSORS or page.compression in FAXES
    form = {
        "byteorder": page.parent.byteorder,
        "compression": page.compression if is_known else COMPRESSION.ADOBE_DEFLATE,
        "predictor": page.predictor if page.compression != COMPRESSION.NONE else None,
        "photometric": page.photometric,
        "extrasamples": page.extrasamples or None,
    }
    if needs_converting(page) or page.photometric == PHOTOMETRIC.YCBCR:
        form |= {"photometric": PHOTOMETRIC.RGB, "extrasamples": None}
    if page.photometric == PHOTOMETRIC.PALETTE:
        form["photometric"] = PHOTOMETRIC.MINISBLACK
    if page.compression in _JPEGS:
        form |= {"compression": COMPRESSION.JPEG, "predictor": None}
        form["compressionargs"] = {"level": LOSSY_QUALITY}
        if page.photometric == PHOTOMETRIC.RGB:
            form["compressionargs"]["outcolorspace"] = PHOTOMETRIC.RGB
        form["subsampling"] = page.subsampling or (1, 1)
    return form


def _notes_of(page: Any) -> dict[str, Any]:
    """Return the arguments that carry over a page's resolution, profile and descriptive tags."""
    tiff = page.parent
    tags = [tag.astuple() for tag in page.tags if tag.code not in _NO_NOTES]
    if tiff.is_imagej or tiff.is_ome or tiff.is_shaped:
        # The writer describes the new pixels, so the old description becomes the page's history.
        old = [tag[3].rstrip(b"\0") for tag in tags if tag[0] in (_DESCRIPTION, _HISTORY)]
        tags = [tag for tag in tags if tag[0] not in (_DESCRIPTION, _HISTORY)]
        history = b"\n".join(old) + b"\0"
        tags += [(_HISTORY, DATATYPE.ASCII, len(history), history, True)] if old else []
    pairs = [page.tags.valueof(name) for name in ("XResolution", "YResolution")]
    is_sound = all(isinstance(pair, tuple) and len(pair) == 2 and all(pair) for pair in pairs)
    return {
        "resolution": pairs if is_sound else None,
        "resolutionunit": page.resolutionunit if is_sound else None,
        "iccprofile": page.iccprofile,
        "extratags": tags,
    }


def _encode(form: dict[str, Any], bits: Any, has_palette: bool, samples: Samples) -> CodedPage:
    if form["photometric"] == PHOTOMETRIC.CIELAB:
        samples = samples ^ _LAB_SIGNS
    is_image_codec = form["compression"] in tifffile.TIFF.IMAGE_COMPRESSIONS
    if samples.dtype.kind in "bu" and isinstance(bits, int) and bits % 8 and not is_image_codec:
        page = _packed(samples, bits, form)
    else:
        page = _compressed(samples, **form)
    if has_palette:
        page.patches["PhotometricInterpretation"] = PHOTOMETRIC.PALETTE
    return page


def scan_of(page: Any, raster: Raster) -> Scan:
    profile = page.iccprofile
    if page.photometric == PHOTOMETRIC.CIELAB:  # Its profile would not suit another format's RGB.
        raster, profile = raster._replace(samples=raster.samples ^ _LAB_SIGNS), None
    notes, has_palette = _notes_of(page), page.photometric == PHOTOMETRIC.PALETTE
    encode = partial(_encode, _form_of(page), page.bitspersample, has_palette)

    directories = tiff_exif.directories_of(page)
    notes["extratags"] += tiff_exif.stand_ins(directories)

    def noted(coded: CodedPage) -> CodedPage:
        return coded._replace(options=coded.options | notes, directories=directories)

    inch = 2.54 if page.resolutionunit == RESUNIT.CENTIMETER else 1
    dpi = notes["resolution"] and [inch * top / bottom for top, bottom in notes["resolution"]]
    is_lossy = page.compression == COMPRESSION.JPEG and not needs_converting(page)
    original = noted(_copy(page)) if is_lossy else None
    scan = Scan(raster, lambda samples: noted(encode(samples)), sound_dpi(dpi), profile)
    return scan._replace(original=original, is_tiff=True)
