"""Reading and writing image files."""

import io
import os
import secrets
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import png
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from pyhough.core.limits import check_image_size
from pyhough.core.pixels import as_gray, as_pixels, eight_bits
from pyhough.driver.array import DeviceArray, is_foreign
from pyhough.errors import Error, InputError, Notice

FilePath = str | os.PathLike[str]

_PILLOW_FORMATS = {
    ".pbm": "PPM", ".pgm": "PPM", ".ppm": "PPM", ".pnm": "PPM", ".pfm": "PPM", ".tif": "TIFF",
    ".tiff": "TIFF", ".jpg": "JPEG", ".jpeg": "JPEG", ".bmp": "BMP", ".webp": "WEBP",
}  # fmt: skip
_SAVE_OPTIONS: dict[str, dict[str, Any]] = {"JPEG": {"quality": 92}, "WEBP": {"lossless": True}}
SUFFIXES = (".png", ".npy", *_PILLOW_FORMATS)
EXACT_SUFFIXES = (".npy", ".tif", ".tiff", ".pfm")
_BITS_PER_SAMPLE, _PHOTOMETRIC, _WHITE_IS_ZERO = 258, 262, 0


def _unreadable(path: FilePath, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    if isinstance(error, UnidentifiedImageError | EOFError):
        empty = Path(path).stat().st_size == 0
        cause = "the file is empty" if empty else "it is damaged, or not in a known image format"
    elif "mmap length" in cause:
        cause = "the file is truncated"
    elif isinstance(error, Image.DecompressionBombError):
        cause += " Raise PIL.Image.MAX_IMAGE_PIXELS to read it."
    return InputError(f"cannot read {path}: {cause}")


def read_array(path: FilePath, kinds: str = "buif") -> NDArray[Any]:
    """A .npy file of any shape, mapped read-only; or an image."""
    if Path(path).suffix.lower() != ".npy":
        return read_view(path)
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # a damaged header can raise nearly anything
        raise _unreadable(path, error) from None
    if values.dtype.kind not in kinds:
        raise InputError(f"{path} holds {values.dtype}, not bools, integers or floats")
    return np.asarray(values)


def _check_shape(name: object, shape: tuple[int, ...]) -> None:
    if len(shape) < 2 or shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"{name} has shape {shape}, not (h, w), (h, w, 3) or (h, w, 4)")
    check_image_size(name, *shape[:2])


def read_image(path: FilePath) -> NDArray[Any]:
    """An image as it looks: (h, w) gray, (h, w, 3) RGB or (h, w, 4) RGBA.

    It is uint8, except that 16-bit and 32-bit gray, and .npy files, keep their type.
    """
    values = read_view(path)
    if values.ndim == 2 or values.flags.c_contiguous:
        return values
    return np.stack([values[..., channel] for channel in range(3)], -1)


def read_view(path: FilePath) -> NDArray[Any]:
    """`read_image`, less the packing of RGB: a pixel may take four bytes, as in Pillow."""
    if Path(path).suffix.lower() == ".npy":
        values = read_array(path)
        _check_shape(path, values.shape)
        values = values[..., 0] if values.shape[2:] == (1,) else values
        return np.array(values, values.dtype.newbyteorder("="), order="C")
    try:
        with Image.open(path) as picture:
            check_image_size(path, picture.height, picture.width)
            # A phone's MPO holds previews and depth maps, not pages.
            if getattr(picture, "is_animated", False) and picture.format != "MPO":
                warnings.warn(f"{path} has several pages; only the first was used", Notice, 2)
            return _decoded(picture)
    except Error:
        raise
    except Exception as error:  # so can Pillow's decoders
        raise _unreadable(path, error) from None


def _shared_buffer(mode: str, size: tuple[int, int]) -> tuple[NDArray[np.uint8], Any]:
    """An array, and Pillow's handle on the same memory.

    np.array(picture) would hold the GIL throughout, which slows a batch to a third.
    """
    values = np.empty((size[1], size[0], 1 if mode == "L" else 4), np.uint8)
    layout = "RGBX" if mode == "RGB" else mode
    core = Image.frombuffer(layout, size, values, "raw", layout, 0, 1).im
    return values[..., 0] if mode == "L" else values[..., : len(mode)], core


def _decoded(picture: Image.Image) -> NDArray[Any]:
    core = None
    if picture.format in ("JPEG", "MPO") and picture.mode == "RGB":  # photos decode in place
        pixels, core = _shared_buffer("RGB", picture.size)
        picture.im = core
    picture.load()
    ImageOps.exif_transpose(picture, in_place=True)
    return pixels if picture.im is core else _samples(picture)


def _samples(picture: Image.Image) -> NDArray[Any]:
    if picture.mode.startswith("I;16") or (picture.mode, picture.format) == ("I", "PPM"):
        values: NDArray[Any] = np.array(picture).astype(np.uint16)
        tags = getattr(picture, "tag_v2", {})
        if tags.get(_BITS_PER_SAMPLE) == (12,):
            values = values << 4 | values >> 8
        return ~values if tags.get(_PHOTOMETRIC) == _WHITE_IS_ZERO else values
    if picture.mode in ("I", "F"):
        return np.array(picture)
    mode = "L" if picture.mode in ("1", "L") else "RGB"
    mode = "RGBA" if picture.has_transparency_data else mode
    picture = picture if picture.mode == mode else picture.convert(mode)
    values, core = _shared_buffer(mode, picture.size)
    core.paste(picture.im, (0, 0, *picture.size))
    return values


def _exactly(values: NDArray[Any], dtype: type, path: FilePath) -> NDArray[Any]:
    with np.errstate(all="ignore"):
        stored: NDArray[Any] = values.astype(dtype)
    if values.dtype.kind != "f" and not np.array_equal(stored, values):
        raise InputError(f"cannot write {path}: that format cannot hold these values; use .npy")
    return stored


def _storable(values: NDArray[Any], suffix: str, path: FilePath) -> NDArray[Any]:
    """The array in a type and a number of channels that the format has."""
    is_gray, is_tiff = values.ndim == 2, suffix in (".tif", ".tiff")
    if suffix == ".pfm" and not is_gray:
        raise InputError(f"cannot write {path}: PFM is for gray images")
    if suffix == ".pfm" or (is_tiff and is_gray and values.dtype.kind == "f"):
        return _exactly(values, np.float32, path)
    if values.dtype.char not in "BH?" and values.dtype.kind != "f":
        return _exactly(values, np.int32 if is_tiff and is_gray else np.uint8, path)
    keeps_16_bits = suffix == ".png" or (is_gray and (is_tiff or suffix in (".pgm", ".pnm")))
    if values.dtype == np.uint16 and keeps_16_bits:
        return values
    if suffix in (".pgm", ".pbm"):
        return as_gray(values) if suffix == ".pgm" else as_gray(values) > 127
    if suffix == ".ppm" and is_gray:
        return np.stack([eight_bits(values)] * 3, -1)
    return eight_bits(values) if is_tiff or suffix in (".png", ".webp") else as_pixels(values)


def encode_image(path: FilePath, array: Any) -> memoryview:
    """The content of the file that `write_image` would write."""
    array = DeviceArray.view(array) if is_foreign(array) else array
    suffix, values, file = Path(path).suffix.lower(), np.asarray(array), io.BytesIO()
    if suffix not in SUFFIXES:
        raise InputError(f"cannot write {path}: the suffix must be one of {' '.join(SUFFIXES)}")
    if suffix == ".npy" and not values.dtype.hasobject:
        np.save(file, values, allow_pickle=False)
        return file.getbuffer()
    if values.dtype.kind not in "buif" or values.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"cannot write {path}: {values.shape} {values.dtype} is not an image")
    if values.ndim < 2 or values.size == 0:
        raise InputError(f"cannot write {path}: shape {values.shape} is empty or not an image")
    values = values[..., 0] if values.shape[2:] == (1,) else values
    values = _storable(values.astype(values.dtype.newbyteorder("="), copy=False), suffix, path)
    if suffix == ".png":
        writer = png.Writer(
            *values.shape[1::-1], greyscale=values.ndim == 2, alpha=values.shape[2:] == (4,),
            bitdepth=8 * values.itemsize, compression=1,
        )  # fmt: skip
        rows = values.astype(values.dtype.newbyteorder(">"), copy=False)
        writer.write_packed(file, (row.tobytes() for row in rows))
    else:
        try:
            kind = _PILLOW_FORMATS[suffix]
            Image.fromarray(values).save(file, kind, **_SAVE_OPTIONS.get(kind, {}))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot write {path}: {error}") from None
    return file.getbuffer()


def write_atomically(path: FilePath, content: bytes | memoryview) -> None:
    """Write a whole file, or leave the old one as it was."""
    target = Path(path).resolve()
    partial = target.with_name(f".pyhough-{secrets.token_hex(6)}.partial")
    try:
        if target.is_char_device() or target.is_fifo():  # a rename would replace the device itself
            target.write_bytes(content)
            return
        try:
            partial.write_bytes(content)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_image(path: FilePath, array: Any) -> None:
    """Write a host or GPU array, atomically, in the format that the suffix names.

    .npy keeps any array. .tif and .pfm keep gray floats, and .png and .pgm 16 bits. Elsewhere
    values become 8 bits by the rules for images.
    """
    write_atomically(path, encode_image(path, array))
