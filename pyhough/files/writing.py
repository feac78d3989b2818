"""Encoding an array in the format that a file's suffix names."""

import io
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import numpy as np
import png
from numpy.typing import NDArray
from PIL import Image

from pyhough.arrays.array import DeviceArray, is_foreign
from pyhough.errors import InputError
from pyhough.files.atomic import replacing
from pyhough.files.kinds import PILLOW_FORMATS, SUFFIXES
from pyhough.paths import FilePath, checked_path
from pyhough.pictures.pillow_images import as_it_looks, is_pillow_image
from pyhough.pictures.pixels import as_gray, as_pixels, eight_bits

SAVE_OPTIONS: dict[str, dict[str, Any]] = {"JPEG": {"quality": 92}, "WEBP": {"lossless": True}}
_PNG_COLOUR_TYPES = {(): 0, (3,): 2, (4,): 6}
_PNG_FILTER_UP = 2
_LARGE_PNG_BYTES, _CHUNK_BYTES = 8 << 20, 1 << 20


def _exactly(values: NDArray[Any], dtype: type, path: FilePath) -> NDArray[Any]:
    with np.errstate(all="ignore"):
        stored: NDArray[Any] = values.astype(dtype)
    if values.dtype.kind != "f" and not np.array_equal(stored, values):
        raise InputError(f"cannot write {path}: that format cannot hold these values; use .npy")
    return stored


def storable(values: NDArray[Any], suffix: str, path: FilePath) -> NDArray[Any]:
    """The array in a type and a number of channels that the format has."""
    is_gray, is_tiff = values.ndim == 2, suffix in (".tif", ".tiff")
    if suffix == ".pfm" and not is_gray:
        raise InputError(f"cannot write {path}: PFM is for gray images")
    if suffix == ".pfm" or (is_tiff and is_gray and values.dtype.kind == "f"):
        return _exactly(values, np.float32, path)
    if suffix == ".pbm" and is_gray and values.min() >= 0 and values.max() == 1:
        return values > 0.5  # a mask of ones, in any type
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


def _deflated(content: memoryview) -> bytes:
    if content.nbytes < _LARGE_PNG_BYTES:
        return zlib.compress(content, 1)
    from imagecodecs import deflate_encode  # over twice as fast, which then pays for its import

    return deflate_encode(content, level=1)


def _packed_rows(values: NDArray[Any], bits: int) -> NDArray[np.uint8]:
    if bits >= 8:
        stored = np.ascontiguousarray(values, values.dtype.newbyteorder(">"))
        return stored.reshape(len(values), -1).view(np.uint8)
    planes = [values.astype(np.uint8) >> shift & 1 for shift in reversed(range(bits))]
    return np.packbits(np.stack(planes, -1).reshape(len(values), -1), 1)


def png_chunks(
    values: NDArray[Any], bits: int, colour_type: int, deflated: Callable[[memoryview], bytes]
) -> Iterator[tuple[bytes, bytes]]:
    """All rows at once, as differences from the one above. A loop over them would hold the GIL."""
    height, width = values.shape[:2]
    yield b"IHDR", width.to_bytes(4) + height.to_bytes(4) + bytes([bits, colour_type, 0, 0, 0])
    rows = _packed_rows(values, bits)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _PNG_FILTER_UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    compressed = deflated(filtered.ravel().data)
    for start in range(0, len(compressed), _CHUNK_BYTES):
        yield b"IDAT", compressed[start : start + _CHUNK_BYTES]
    yield b"IEND", b""


def _on_host(path: Path, array: Any) -> NDArray[Any]:
    if is_pillow_image(array):
        return as_it_looks(array, "array")
    try:
        return np.asarray(DeviceArray.view(array) if is_foreign(array) else array)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"cannot write {path}: that is not an array ({error})") from None


def _encode(file: BinaryIO, path: Path, values: NDArray[Any]) -> None:
    """Pillow lets go of the GIL only when it writes to a real file."""
    suffix = path.suffix.lower()
    if suffix == ".npy" and not values.dtype.hasobject:
        # Given the real file, NumPy misses a last write that a full disk cut short.
        np.save(SimpleNamespace(write=file.write), values, allow_pickle=False)
        return
    if values.dtype.kind not in "buif" or values.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"cannot write {path}: {values.shape} {values.dtype} is not an image")
    if values.ndim < 2 or values.size == 0:
        raise InputError(f"cannot write {path}: shape {values.shape} is empty or not an image")
    values = values[..., 0] if values.shape[2:] == (1,) else values
    values = storable(values.astype(values.dtype.newbyteorder("="), copy=False), suffix, path)
    if suffix == ".png":
        colour_type = _PNG_COLOUR_TYPES[values.shape[2:]]
        png.write_chunks(file, png_chunks(values, 8 * values.itemsize, colour_type, _deflated))
        return
    try:
        kind = PILLOW_FORMATS[suffix]
        Image.fromarray(values).save(file, kind, **SAVE_OPTIONS.get(kind, {}))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {path}: {error}") from None
    # Pillow misses a last write that a full disk cut short. One more byte then fails.
    end = file.seek(0, io.SEEK_END)
    file.write(b"\0")
    file.truncate(end)


def write_image(path: FilePath, array: Any) -> None:
    """Write an image file, whole or not at all.

    path: its suffix names the format. .npy keeps any array. .tif and .pfm keep gray floats, and
        .png and .pgm 16 bits. Elsewhere values become 8 bits by the rules for images.
    array: (h, w), or (h, w, 3 or 4), on the host or a GPU.
    """
    path = checked_path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: the suffix must be one of {' '.join(SUFFIXES)}")
    values = _on_host(path, array)
    with replacing(path) as file:
        _encode(file, path, values)
