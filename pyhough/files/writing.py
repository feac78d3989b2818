"""Encoding an array in the format that a file's suffix names."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pyhough.arrays.array import DeviceArray, is_foreign
from pyhough.errors import InputError
from pyhough.files import netpbm, pillow_files, png_files
from pyhough.files.atomic import replacing, write_atomically
from pyhough.files.kinds import LOSSY_QUALITY, NETPBM_SUFFIXES, SUFFIXES, holds_a_stack, suffix_of
from pyhough.files.page import Dpi
from pyhough.paths import FilePath, checked_path
from pyhough.pictures import ranges
from pyhough.pictures.pillow_images import is_pillow_image, raster_of_argument
from pyhough.pictures.pixels import as_gray, as_pixels, eight_bits, luma, over_white
from pyhough.pictures.rasters import look_of

_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": LOSSY_QUALITY},
    "WEBP": {"lossless": True},
}


def _overflow(path: Path) -> InputError:
    return InputError(f"cannot write {path}: that format cannot hold these values; use .npy")


def _for_pfm(values: NDArray[Any], path: Path) -> NDArray[np.float32]:
    if values.ndim != 2:
        raise InputError(f"cannot write {path}: PFM is for gray images")
    with np.errstate(all="ignore"):
        stored = values.astype(np.float32)
    is_float = values.dtype.kind == "f"
    if (np.isinf(stored) != np.isinf(values) if is_float else stored != values).any():
        raise _overflow(path)
    return stored


def _for_16_bits(values: NDArray[Any], path: Path) -> NDArray[Any]:
    """Keep every integer, in the channels that the format has."""
    if values.dtype.char not in "BH":
        if values.min() < 0 or values.max() > 65535:
            raise _overflow(path)
        values = values.astype(np.uint8 if values.max() < 256 else np.uint16)
    suffix = suffix_of(path)
    if values.shape[2:] == (4,) and suffix != ".png":
        opaque = np.dstack([values[..., :3], values[..., 3] >> 8 * (values.itemsize - 1)])
        values = over_white(opaque, np.iinfo(values.dtype).max)
    if values.ndim == 2:
        return np.dstack([values] * 3) if suffix == ".ppm" else values
    return luma(values) if suffix == ".pgm" else values


def storable(values: NDArray[Any], path: Path) -> NDArray[Any]:
    """Return the array in a type and a number of channels that the format has."""
    suffix = suffix_of(path)
    if holds_a_stack(path):
        return eight_bits(values) if values.dtype == bool else values
    if suffix == ".pfm":
        return _for_pfm(values, path)
    if suffix == ".pbm" and values.ndim == 2 and values.min() >= 0 and values.max() == 1:
        return values > 0.5  # It is a mask of ones, in whatever type.
    has_16_bits = suffix in (".png", *NETPBM_SUFFIXES)
    if not (has_16_bits and values.dtype.kind in "iu"):
        values = ranges.as_eight_bits(values)
    if has_16_bits:
        return _for_16_bits(values, path)
    if suffix == ".pbm":
        return as_gray(values) > 127
    return values if suffix == ".webp" else as_pixels(values)


def encode(
    values: NDArray[Any], path: Path, dpi: Dpi | None = None, profile: bytes | None = None
) -> bytes:
    """Return the bytes of a file of one page, for values that are storable in it."""
    suffix = suffix_of(path)
    if suffix == ".png":
        return png_files.encode(values, png_files.notes_for(dpi, profile))
    if suffix in NETPBM_SUFFIXES:
        return netpbm.encode(values)
    kind = Image.registered_extensions().get(suffix, suffix)
    options = {"dpi": dpi, "icc_profile": profile, **_SAVE_OPTIONS.get(kind, {})}
    try:
        return pillow_files.encode(values, kind, {k: v for k, v in options.items() if v})
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {path}: {error}") from None


def _on_host(path: Path, array: Any) -> NDArray[Any]:
    if is_pillow_image(array):
        return look_of(raster_of_argument(array, "array"))
    try:
        return np.asarray(DeviceArray.view(array) if is_foreign(array) else array)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot write {path}: that is not an array ({error})") from None


def write_image(path: FilePath, array: Any) -> None:
    """Write an image file, whole or not at all.

    path: its suffix names the format. .npy keeps any array, and .tif any picture. .pfm keeps gray
        floats, and .png, .pgm and .ppm integers up to 65535. Otherwise the file gets 8 bits, with
        the range that the jobs would find.
    array: (h, w), or (h, w, 3 or 4), on the host or a GPU.
    """
    path = checked_path(path)
    if suffix_of(path) not in SUFFIXES:
        raise InputError(f"cannot write {path}: the suffix must be one of {' '.join(SUFFIXES)}")
    values = _on_host(path, array)
    if suffix_of(path) == ".npy" and not values.dtype.hasobject:
        with replacing(path) as file:
            # Given the real file, NumPy misses a last write that a full disk cut short.
            np.save(SimpleNamespace(write=file.write), values, allow_pickle=False)
        return
    if values.dtype.kind not in "buif" or values.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"cannot write {path}: {values.shape} {values.dtype} is not an image")
    if values.ndim < 2 or values.size == 0:
        raise InputError(f"cannot write {path}: shape {values.shape} is empty or not an image")
    values = values[..., 0] if values.shape[2:] == (1,) else values
    values = storable(values.astype(values.dtype.newbyteorder("="), copy=False), path)
    if holds_a_stack(path):
        from pyhough.files.stack_writing import write_stack  # tifffile would slow every start.

        write_stack(path, [values])
    else:
        write_atomically(path, encode(values, path))
