"""PNG. pypng reads the chunks, and libraries in C code the pixels."""

import io
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import png
from isal import isal_zlib
from PIL import Image

from pyhough.files import pillow_files
from pyhough.files.kinds import UnusableError
from pyhough.files.page import Dpi, Page, Picture, Reading, Scan, sound_dpi
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.pillow_images import orientation_of
from pyhough.pictures.rasters import Raster, Samples, plain_raster

Chunk = tuple[bytes, bytes]
SIGNATURES = (b"\x89PNG",)
_HEADER = struct.Struct(">2I5B")
_GRAY, _PALETTE = 0, 3
_COLOUR_TYPES = {1: _GRAY, 2: 4, 3: 2, 4: 6}  # They go by the number of channels.
_NO_NOTES = b"IHDR", b"IDAT", b"IEND", b"iDOT", b"acTL", b"fcTL", b"fdAT"
_FILTER_UP = 2
_BAND_BYTES = 1 << 20  # So many stay in the cache between the filter and the compressor.
_INCHES_IN_A_METRE = 1 / 0.0254


def _write(file: BinaryIO, chunks: Sequence[tuple[bytes, Any]]) -> None:
    """Write a file of these chunks. pypng would copy each one while it holds the GIL."""
    file.write(png.signature)
    for kind, content in (*chunks, (b"IEND", b"")):
        file.write(struct.pack(">I4s", len(content), kind))
        file.write(content)
        file.write(struct.pack(">I", isal_zlib.crc32(content, isal_zlib.crc32(kind))))


def write_rgb(file: BinaryIO, height: int, width: int, stream: memoryview) -> None:
    """Write 8-bit RGB whose rows have been compressed already."""
    header = _HEADER.pack(width, height, 8, _COLOUR_TYPES[3], 0, 0, 0)
    _write(file, [(b"IHDR", header), (b"IDAT", stream)])


def _joined(chunks: Sequence[Chunk]) -> bytes:
    _write(file := io.BytesIO(), chunks)
    return file.getvalue()


def _filtered(rows: Samples, top: int, count: int) -> Samples:
    """Return some rows as their differences from those above."""
    band = rows[top : top + count]
    filtered = np.empty((len(band), 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _FILTER_UP, band[0] - rows[top - 1] if top else band[0]
    np.subtract(band[1:], band[:-1], out=filtered[1:, 1:])
    return filtered.ravel()


def _deflated(rows: Samples, is_compact: bool) -> list[bytes]:
    if is_compact:
        return [imagecodecs.deflate_encode(_filtered(rows, 0, len(rows)), level=6)]
    packer, count = isal_zlib.compressobj(2), 1 + _BAND_BYTES // rows.shape[1]
    parts = [packer.compress(_filtered(rows, top, count)) for top in range(0, len(rows), count)]
    return [part for part in (*parts, packer.flush()) if part]


def encode(
    samples: Samples, notes: Sequence[Chunk] = (), bits: int = 0, is_compact: bool = False
) -> bytes:
    """Return a file's bytes, several times as fast as libpng would. A compact one takes longer."""
    height, width, channels = np.atleast_3d(samples).shape
    bits = bits or (1 if samples.dtype == bool else 8 * samples.itemsize)
    if bits < 8:
        packed = imagecodecs.packints_encode(samples.astype(np.uint8), bits, runlen=width)
    else:
        # A copy into bytes would hold the GIL, and with it a folder's other files.
        packed = np.ascontiguousarray(samples, samples.dtype.newbyteorder(">"))
    rows = np.frombuffer(packed, np.uint8).reshape(height, -1)
    has_palette = channels == 1 and b"PLTE" in dict(notes)
    kind = _PALETTE if has_palette else _COLOUR_TYPES[channels]
    header = _HEADER.pack(width, height, bits, kind, 0, 0, 0)
    pixels = [(b"IDAT", part) for part in _deflated(rows, is_compact)]
    return _joined([(b"IHDR", header), *notes, *pixels])


def notes_for(dpi: Dpi | None, profile: bytes | None) -> list[Chunk]:
    notes = [(b"iCCP", b"ICC profile\0\0" + zlib.compress(profile))] if profile else []
    if dpi:
        per_metre = (min(round(each * _INCHES_IN_A_METRE), 2**31 - 1) for each in dpi)
        notes.append((b"pHYs", struct.pack(">2IB", *per_metre, 1)))
    return notes


def _raster(chunks: Sequence[Chunk]) -> Raster:
    width, height, bits, kind, *methods = _HEADER.unpack(chunks[0][1])
    # Told that indices are grays, and nothing of what is clear, libpng gives the bare samples.
    header = _HEADER.pack(width, height, bits, _GRAY if kind == _PALETTE else kind, *methods)
    bare = [(b"IHDR", header), *(chunk for chunk in chunks if chunk[0] == b"IDAT")]
    try:
        samples = imagecodecs.png_decode(_joined(bare))
    except (RuntimeError, UnicodeDecodeError):  # libpng's own message can come out garbled.
        raise UnusableError("its pixels are damaged or truncated") from None
    samples = samples > 0 if bits == 1 else samples >> (8 - bits) if bits < 8 else samples

    notes, raster = dict(chunks), plain_raster(samples)._replace(top=2**bits - 1)
    clear = notes.get(b"tRNS", b"")
    if kind == _PALETTE:
        palette = np.frombuffer(notes[b"PLTE"], np.uint8).reshape(-1, 3)
        alpha = np.frombuffer(clear.ljust(len(palette), b"\xff"), np.uint8, len(palette))
        return raster._replace(palette=np.column_stack([palette, alpha]) if clear else palette)
    has_key = raster.alpha is None and len(clear) == 2 * raster.colours
    return raster._replace(key=np.frombuffer(clear, ">u2") & raster.top) if has_key else raster


def _chunks(file: BinaryIO) -> Iterator[Chunk]:
    """Yield the chunks. A file may end after its pixels, and libpng tells if any are lost."""
    file.seek(0)
    chunks = png.Reader(file=file).chunks()
    yield next(chunks)
    with suppress(png.Error):
        yield from chunks


def _described(notes: Sequence[Chunk]) -> Image.Image:
    """Have Pillow read the notes, around one pixel. It knows all the places where EXIF may hide."""
    notes = [
        note for note in notes if note[0] in (b"eXIf", b"tEXt", b"zTXt", b"iTXt", b"iCCP", b"pHYs")
    ]
    with suppress(ValueError, OSError):  # Odd notes must not block a sound picture.
        if notes:
            return Image.open(io.BytesIO(encode(np.zeros((1, 1), np.uint8), notes)))
    return Image.Image()


def _read(file: BinaryIO, how: Reading) -> Picture:
    chunks = list(_chunks(file))
    notes = [chunk for chunk in chunks if chunk[0] not in _NO_NOTES]
    described = _described(notes)
    raster = _raster(chunks)._replace(orientation=orientation_of(described))
    write = partial(encode, notes=notes, bits=_HEADER.unpack(chunks[0][1])[2], is_compact=True)
    dpi, profile = sound_dpi(described.info.get("dpi")), described.info.get("icc_profile")
    return Picture(how.take(raster), Scan(raster, write, dpi, profile))


def pages(path: Path, file: BinaryIO, how: Reading) -> Iterator[Page]:
    opening = dict(takewhile(lambda chunk: chunk[0] != b"IDAT", _chunks(file)))
    width, height, *_ = _HEADER.unpack(opening[b"IHDR"])
    check_image_size(path, height, width)
    if b"acTL" in opening:  # It is an animation, whose frames are laid over one another.
        yield from pillow_files.pages(path, file, how)
    else:
        yield Page(partial(_read, file, how))
