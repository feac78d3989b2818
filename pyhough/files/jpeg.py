"""JPEG. Pillow reads the header, and imagecodecs decodes the pixels without holding the GIL."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import imagecodecs
from PIL import JpegImagePlugin

from pyhough.files import pillow_files
from pyhough.files.kinds import JPEG, UnusableError
from pyhough.files.page import Page, Picture, Reading, Scan, sound_dpi
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.pillow_images import orientation_of, raster_of
from pyhough.pictures.rasters import Samples, plain_raster

SIGNATURES = (JPEG,)
_END_OF_IMAGE = b"\xff\xd9"
_FIRST_APP_MARKER, _COMMENT_MARKER = 0xE0, 0xFE
# The encoder writes the first two itself. The third points to further pictures, such as previews.
_NO_NOTES = b"JFIF", b"Adobe", b"MPF"


def header_of(path: Path, content: bytes) -> Any:
    """Open the file's first picture. A phone's further ones are previews and depths, not pages."""
    file = io.BytesIO(content)
    try:
        picture = JpegImagePlugin.JpegImageFile(file)
    except SyntaxError as error:  # That is how Pillow refuses a header.
        raise UnusableError(f"it is a damaged JPEG, or one of a rare kind ({error})") from None
    check_image_size(path, picture.height, picture.width)
    if content.rfind(_END_OF_IMAGE, file.tell()) < 0:  # Decoders would make up the rest.
        raise UnusableError("the file is truncated")
    return picture


def _encode(picture: Any, samples: Samples) -> bytes:
    """Code samples with a picture's own tables, and carry over its EXIF, XMP, IPTC and profile."""
    options = {"qtables": picture.quantization}
    options |= {name: picture.info[name] for name in ("dpi", "progressive") if name in picture.info}
    options["subsampling"] = JpegImagePlugin.get_sampling(picture)
    coded = pillow_files.encode(samples, "JPEG", options, picture.mode)
    notes = b""
    for name, note in picture.applist:
        if not note.startswith(_NO_NOTES):
            marker = _COMMENT_MARKER if name == "COM" else _FIRST_APP_MARKER + int(name[3:])
            notes += bytes([0xFF, marker]) + (2 + len(note)).to_bytes(2) + note
    after_first_segment = 4 + int.from_bytes(coded[4:6])
    return coded[:after_first_segment] + notes + coded[after_first_segment:]


def _read(path: Path, file: BinaryIO, how: Reading) -> Picture:
    picture = header_of(path, content := file.read())
    if picture.mode == "CMYK":  # Pillow knows which files store their inks inverted.
        raster = raster_of(picture)
    else:
        shape = picture.height, picture.width, *([3] if picture.mode == "RGB" else [])
        samples = imagecodecs.jpeg8_decode(content, out=how.empty(shape))
        raster = plain_raster(samples)._replace(orientation=orientation_of(picture))
    dpi, profile = sound_dpi(picture.info.get("dpi")), picture.info.get("icc_profile")
    return Picture(how.take(raster), Scan(raster, partial(_encode, picture), dpi, profile))


def pages(path: Path, file: BinaryIO, how: Reading) -> Iterator[Page]:
    yield Page(partial(_read, path, file, how))
