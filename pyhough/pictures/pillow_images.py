"""Taking the samples out of a Pillow image."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.pictures.rasters import INKS, Raster, plain_raster

if TYPE_CHECKING:
    from PIL.Image import Image

_ORIENTATION, _PHOTOMETRIC, _BITS_PER_SAMPLE = 274, 262, 258
_WHITE_IS_ZERO = 0
_CONVERSIONS = {"La": "LA", "RGBa": "RGBA", "PA": "RGBA"}
_CONVERSIONS |= dict.fromkeys(("RGBX", "YCbCr", "LAB", "HSV"), "RGB")


def is_pillow_image(value: Any) -> bool:
    return "PIL.Image" in sys.modules and isinstance(value, sys.modules["PIL.Image"].Image)


def orientation_of(picture: "Image") -> int:
    """Return EXIF's number, from 1 to 8."""
    try:
        return int(picture.getexif().get(_ORIENTATION, 1))
    except Exception:  # Odd EXIF can raise nearly anything, and must not block a sound picture.
        return 1


def palette_of(picture: "Image") -> NDArray[np.uint8]:
    swatch = picture.crop((0, 0, max(1, len(picture.getpalette() or []) // 3), 1))
    swatch.frombytes(bytes(range(swatch.width)))
    return np.asarray(swatch.convert("RGBA" if picture.has_transparency_data else "RGB"))[0]


def _loaded(picture: Any) -> NDArray[Any]:
    """Pillow scrambles a turned TIFF if it maps the file, which it does only by the file's name."""
    name, picture.filename = getattr(picture, "filename", ""), ""
    try:
        mode = _CONVERSIONS.get(picture.mode)
        values = np.array(picture.convert(mode) if mode else picture)
    finally:
        picture.filename = name
    if values.dtype == bool:
        return values.view(np.uint8) > 0  # Pillow's True is the byte 255.
    is_16_bits = picture.mode.startswith("I;16") or (picture.mode, picture.format) == ("I", "PPM")
    return values.astype(np.uint16) if is_16_bits else values


def raster_of(picture: "Image") -> Raster:
    """Decode a picture. One that comes straight from a file is to be turned as its EXIF says."""
    raster = plain_raster(_loaded(picture))
    raster = raster._replace(orientation=orientation_of(picture) if picture.format else 1)
    if picture.mode == "P":
        return raster._replace(palette=palette_of(picture))
    if picture.mode == "CMYK":
        return raster._replace(colours=INKS, alpha=None)
    if raster.samples.dtype == np.uint16 and (tags := getattr(picture, "tag_v2", None)):
        top = 2 ** tags.get(_BITS_PER_SAMPLE, (16,))[0] - 1
        return raster._replace(top=top, is_inverted=tags.get(_PHOTOMETRIC) == _WHITE_IS_ZERO)
    key = picture.info.get("transparency") if raster.alpha is None else None
    return raster._replace(key=bool(key) if key is not None and picture.mode == "1" else key)


def raster_of_argument(picture: "Image", name: str) -> Raster:
    try:
        return raster_of(picture)
    except Exception as error:  # Pillow decodes only now.
        raise InputError(f"{name} cannot be decoded: {error}") from None
