"""The formats that Pillow decodes."""

import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, JpegImagePlugin, UnidentifiedImageError

from pyhough.files import kinds, scans
from pyhough.files.kinds import UnusableError
from pyhough.files.page import Page, Picture, Reading, palette_disguise
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.pillow_images import look_of, orientation_of, upright

_PNG_DEPTH_AT = 24


def open_jpeg(file: BinaryIO) -> Image.Image:
    """Its first picture: a phone's further ones are previews and depth maps, not pages."""
    try:
        return JpegImagePlugin.JpegImageFile(file)
    except SyntaxError as error:  # which is how Pillow refuses a header
        if "-bit layers" in str(error):
            raise UnusableError("it is a JPEG of more than 8 bits") from None
        raise UnusableError("it is damaged or truncated") from None


def _decode_photo(picture: Any, file: BinaryIO, how: Reading) -> NDArray[np.uint8]:
    """Straight into an array. np.array(picture) holds the GIL, which slows a batch to a third."""
    values = how.empty((picture.height, picture.width, 4))
    canvas = Image.frombuffer("RGBX", picture.size, values, "raw", "RGBX", 0, 1)
    file.seek(0)
    try:
        canvas.frombytes(file.read(), "jpeg", *picture.tile[0].args)
    except ValueError as error:
        raise UnusableError(
            "the file is truncated" if "enough" in str(error) else "it is damaged"
        ) from None
    return values[..., :3]


def _stored_top(picture: Any, head: bytes) -> int | None:
    """The highest sample that the file could hold, where Pillow scales it to its own."""
    if picture.mode == "1":
        return 1
    if picture.format == "PNG" and picture.mode != "P":
        return 2 ** head[_PNG_DEPTH_AT] - 1
    if picture.format == "PPM" and picture.tile[0].codec_name != "raw":
        return picture.tile[0].args[-1]
    return None


def stored_values(picture: Image.Image, top: int | None, *, inverted: bool) -> NDArray[Any]:
    if picture.mode in ("P", "PA"):
        return np.array(picture.getchannel(0))
    picture.info.pop("transparency", None)
    values = look_of(picture)
    if top is None:
        return values
    white = np.iinfo(values.dtype).max
    values = values if top == white else np.rint(values * (top / white)).astype(values.dtype)
    return top - values if inverted else values


def disguise_of(picture: Image.Image) -> str | None:
    if picture.mode not in ("P", "PA"):
        return None
    palette = np.reshape(picture.getpalette() or [], (-1, 3))
    return palette_disguise(palette, np.flatnonzero(picture.histogram()[:256]))


def _deep_colour(picture: Any, file: BinaryIO, top: int, how: Reading) -> NDArray[Any]:
    """Decode 16-bit colour, which Pillow cuts to 8 bits."""
    if picture.format == "PPM":
        file.seek(picture.tile[0].offset)
        shape, content = (picture.height, picture.width, 3), file.read()
        if picture.tile[0].codec_name == "ppm":
            samples = np.frombuffer(content, ">u2", math.prod(shape))
        else:
            samples = np.array(re.sub(rb"#.*", b"", content).split()[: math.prod(shape)], np.uint16)
        scale = 1 if how.stored else 65535 / top
        return np.rint(np.minimum(samples, top) * scale).astype(np.uint16).reshape(shape)
    from imagecodecs import png_decode  # here, since its import slows every start

    file.seek(0)
    values = png_decode(file.read())
    if how.stored and picture.mode == "RGB":  # a colour key is no sample
        return values[..., :3]
    return values[..., [0, 0, 0, 1]] if values.shape[2] == 2 else values


def _samples(picture: Any, file: BinaryIO, head: bytes, top: int | None, how: Reading) -> Any:
    key = picture.info.get("transparency")
    if picture.format == "JPEG" and picture.mode == "RGB" and not how.with_scan:
        return _decode_photo(picture, file, how)
    if top and top > 255 and picture.mode in ("RGB", "RGBA"):
        return _deep_colour(picture, file, top, how)
    if how.stored:
        return stored_values(picture, top, inverted=(picture.format, picture.mode) == ("PPM", "1"))
    if picture.mode == "L" and top and key is not None:  # Pillow scales the pixels, not the key
        picture.load()
        picture.info["transparency"] = key * 255 // top if key <= top else key
    return look_of(picture)


def _read(
    path: Path, picture: Any, file: BinaryIO, head: bytes, top: int | None, how: Reading
) -> Picture:
    check_image_size(path, picture.height, picture.width)
    values = _samples(picture, file, head, top, how)
    disguise = None if how.stored else disguise_of(picture)
    scan = scans.of_picture(picture, file, head, top) if how.with_scan else None
    return Picture(upright(values, orientation_of(picture)), disguise, scan)


def pages(path: Path, file: BinaryIO, head: bytes, how: Reading) -> Iterator[Page]:
    try:
        picture = open_jpeg(file) if head.startswith(kinds.JPEG) else Image.open(file)
    except UnidentifiedImageError:
        raise kinds.why_unidentified(head) from None
    page = Page(partial(_read, path, picture, file, head, _stored_top(picture, head), how))
    yield page
    if picture.format == "PSD":  # whose further frames are layers
        return
    for number in count(1):
        try:
            picture.seek(number)
        except EOFError:
            return
        yield page
