"""PGM and PPM, whose highest sample may be any number up to 65535."""

import math
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from pyhough.files.kinds import UnusableError
from pyhough.files.page import Page, Picture, Reading, Scan
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.rasters import Samples, plain_raster

SIGNATURES = b"P2", b"P3", b"P5", b"P6"
_HEADER = re.compile(rb"P(.)" + 3 * rb"(?:\s|#[^\r\n]*+)++(\d{1,9})" + rb"\s")


def encode(samples: Samples, top: int | None = None) -> bytes:
    height, width, channels = np.atleast_3d(samples).shape
    top = top or np.iinfo(samples.dtype).max
    header = f"P{5 if channels == 1 else 6}\n{width} {height}\n{top}\n"
    return header.encode() + samples.astype(samples.dtype.newbyteorder(">")).tobytes()


def _read(path: Path, file: BinaryIO, how: Reading) -> Picture:
    content = file.read()
    header = _HEADER.match(content)
    if not header or not 0 < int(header[4]) < 65536:
        raise UnusableError("its header is damaged")
    kind, width, height, top = map(int, header.groups())
    check_image_size(path, height, width)
    shape, dtype = (height, width, 3 if kind in (3, 6) else 1), "u1" if top < 256 else "u2"
    if kind in (5, 6):
        values = np.frombuffer(content, ">" + dtype, math.prod(shape), header.end())
    else:
        words = re.sub(rb"#[^\r\n]*", b"", content[header.end() :]).split()
        values = np.array(words[: math.prod(shape)], dtype)
    raster = plain_raster(values.astype(dtype).reshape(shape))._replace(top=top)
    return Picture(how.take(raster), Scan(raster, partial(encode, top=top)))


def pages(path: Path, file: BinaryIO, how: Reading) -> Iterator[Page]:
    yield Page(partial(_read, path, file, how))
