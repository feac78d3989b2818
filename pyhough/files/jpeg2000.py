"""JPEG 2000. imagecodecs codes the stream, and a JP2 file's boxes around it hold its notes."""

import struct
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np

from pyhough.files import pillow_files
from pyhough.files.page import Dpi, Page, Picture, Reading, Scan, sound_dpi
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.rasters import INKS, Samples, plain_raster

Box = tuple[bytes, bytes]
_STREAM, _CODING_STYLE = b"\xff\x4f\xff\x51", b"\xff\x52"
SIGNATURES = b"\0\0\0\x0cjP  ", _STREAM
_SIZES = struct.Struct(">4xH2x4I18xB")  # This is the start of a stream, up to its first depth.
_CMYK = b"\1\0\0\0\0\0\x0c"
_LOSSY_DECIBELS = 48


def _boxes(content: bytes) -> list[Box]:
    boxes, at = [], 0
    while at + 8 <= len(content):
        size, kind = struct.unpack_from(">I4s", content, at)
        start = at + 8
        if size == 1:
            size, start = int.from_bytes(content[start : start + 8]), start + 8
        at = max(at + size, start) if size else len(content)
        boxes.append((kind, content[start:at]))
    return boxes


def _joined(boxes: Sequence[Box]) -> bytes:
    return b"".join(struct.pack(">I4s", 8 + len(body), kind) + body for kind, body in boxes)


def _dpi(header: dict[bytes, bytes]) -> Dpi | None:
    for _, body in _boxes(header.get(b"res ", b"")):
        down, per_down, across, per_across, *powers = struct.unpack(">4H2b", body)
        if per_down and per_across:
            per_metre = across / per_across * 10 ** powers[1], down / per_down * 10 ** powers[0]
            return sound_dpi([each * 0.0254 for each in per_metre])
    return None


def _encode(boxes: Sequence[Box], bits: int, is_lossless: bool, samples: Samples) -> bytes:
    """Put a new stream among the old boxes. Colours that came from a palette need new ones."""
    notes = dict(boxes)
    header = dict(_boxes(notes.get(b"jp2h", b"")))
    is_fresh = b"pclr" in header or header.get(b"colr", b"").endswith(b"\0\0\0\x12")
    coded = imagecodecs.jpeg2k_encode(
        np.ascontiguousarray(samples[..., 0] if samples.shape[2] == 1 else samples),
        level=0 if is_lossless else _LOSSY_DECIBELS,
        codecformat="jp2" if is_fresh else "j2k",
        bitspersample=bits,
        reversible=is_lossless,
        planar=False,
    )
    if is_fresh or not boxes:
        return bytes(coded)
    size = struct.pack(">2I", *samples.shape[:2])
    new = {b"jp2h": notes[b"jp2h"][:8] + size + notes[b"jp2h"][16:], b"jp2c": bytes(coded)}
    return _joined([(kind, new.get(kind, body)) for kind, body in boxes])


def _read(path: Path, file: BinaryIO, how: Reading) -> Picture:
    content = file.read()
    boxes = [] if content.startswith(_STREAM) else _boxes(content)
    stream, header = dict(boxes).get(b"jp2c", content), dict(_boxes(dict(boxes).get(b"jp2h", b"")))
    length, right, bottom, left, top, depth = _SIZES.unpack_from(stream)
    check_image_size(path, bottom - top, right - left)
    steps = stream[_SIZES.size : 4 + length]
    if set(steps[::3] + steps[1::3]) != {1}:  # imagecodecs cannot take colour at a smaller size.
        return next(pillow_files.pages(path, file, how)).read()
    raster = plain_raster(imagecodecs.jpeg2k_decode(content, planar=False))
    bits = 8 * raster.samples.itemsize if b"pclr" in header else depth % 128 + 1
    raster, colour = raster._replace(top=2**bits - 1), header.get(b"colr", b"")
    if colour == _CMYK:
        raster = raster._replace(colours=INKS, alpha=None)
    is_lossless = stream[stream.index(_CODING_STYLE, 4 + length) + 13] == 1
    profile = colour[3:] if colour.startswith(b"\2") else None
    scan = Scan(raster, partial(_encode, boxes, bits, is_lossless), _dpi(header), profile)
    return Picture(how.take(raster), scan)


def pages(path: Path, file: BinaryIO, how: Reading) -> Iterator[Page]:
    yield Page(partial(_read, path, file, how))
