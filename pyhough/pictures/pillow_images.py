"""A Pillow image as an array: as it looks, or as it is stored."""

import sys
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

_ORIENTATION, _PHOTOMETRIC, _BITS_PER_SAMPLE = 274, 262, 258
_WHITE_IS_ZERO = 0
# Of EXIF's eight orientations, those that mirror a picture, and those that swap its axes.
MIRRORING, TRANSPOSING = (2, 4, 5, 7), (5, 6, 7, 8)
AnyArray = TypeVar("AnyArray", bound=Any)


def is_pillow_image(value: Any) -> bool:
    return "PIL.Image" in sys.modules and isinstance(value, sys.modules["PIL.Image"].Image)


def orientation_of(picture: "Image") -> int:
    """EXIF's number, from 1 to 8."""
    try:
        return int(picture.getexif().get(_ORIENTATION, 1))
    except Exception:  # odd EXIF can raise nearly anything, and must not block a sound picture
        return 1


def upright(values: AnyArray, orientation: int) -> AnyArray:
    """A view of a host or GPU array."""
    if orientation in (3, 4, 6, 7):
        values = values[::-1]
    if orientation in (2, 3, 7, 8):
        values = values[:, ::-1]
    if orientation not in TRANSPOSING:
        return values
    if isinstance(values, np.ndarray):
        return values.swapaxes(0, 1)
    shape, strides = ((axes[1], axes[0], *axes[2:]) for axes in (values.shape, values.strides))
    return values.restrided(values.pointer, shape, strides)


def full_scale(values: NDArray[Any], bits: int) -> NDArray[Any]:
    """Unsigned samples of fewer bits than their type has, with the highest as its white."""
    if bits == 8 * values.itemsize or values.itemsize > 2:
        return values
    top = np.iinfo(values.dtype).max
    if bits < 8:
        return np.rint(values * (top / (2**bits - 1))).astype(values.dtype)
    return values << (16 - bits) | values >> (2 * bits - 16)


def with_alpha(gray: NDArray[Any], alpha: NDArray[Any]) -> NDArray[Any]:
    return np.stack([gray, gray, gray, alpha], -1)


def _wide_gray(picture: "Image") -> NDArray[Any]:
    values: NDArray[Any] = np.array(picture).astype(np.uint16)
    tags = getattr(picture, "tag_v2", {})
    values = full_scale(values, tags.get(_BITS_PER_SAMPLE, (16,))[0])
    if (key := picture.info.get("transparency")) is not None:
        return with_alpha(values, (values != key) * np.uint16(65535))
    return ~values if tags.get(_PHOTOMETRIC) == _WHITE_IS_ZERO else values


def look_of(picture: "Image") -> NDArray[Any]:
    """Gray, RGB or RGBA, in 8 bits unless it is gray and has more."""
    if picture.mode.startswith("I;16") or (picture.mode, picture.format) == ("I", "PPM"):
        return _wide_gray(picture)
    if picture.mode in ("I", "F"):
        return np.array(picture)
    if picture.mode == "La":
        picture = picture.convert("LA")
    mode = "L" if picture.mode in ("1", "L") else "RGB"
    mode = "RGBA" if picture.has_transparency_data else mode
    return np.array(picture if picture.mode == mode else picture.convert(mode))


def as_it_looks(picture: "Image", name: str) -> NDArray[Any]:
    """One that comes straight from a file is turned as its EXIF says, as `read_image` does."""
    try:
        values = look_of(picture)
    except Exception as error:  # Pillow decodes only now
        raise InputError(f"{name} cannot be decoded: {error}") from None
    return upright(values, orientation_of(picture) if picture.format else 1)
