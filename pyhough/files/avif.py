"""AVIF of 10 or 12 bits, which Pillow would cut to 8."""

from functools import partial
from typing import BinaryIO

import imagecodecs
import numpy as np

from pyhough.files.kinds import LOSSY_QUALITY
from pyhough.files.page import Scan
from pyhough.pictures.rasters import Samples, plain_raster, upright

_IS_DEEP, _HAS_TWELVE_BITS = 0x40, 0x20


def depth_of(head: bytes) -> int:
    """Read the bits of a sample from the codec's settings, near the start of a file."""
    flags = sum(head.partition(b"av1C")[2][2:3])
    return 8 if not flags & _IS_DEEP else 12 if flags & _HAS_TWELVE_BITS else 10


def _encode(bits: int, samples: Samples) -> bytes:
    return bytes(
        imagecodecs.avif_encode(np.ascontiguousarray(samples), LOSSY_QUALITY, bitspersample=bits)
    )


def scan_of(file: BinaryIO, bits: int, index: int, orientation: int) -> Scan:
    file.seek(0)
    samples = upright(imagecodecs.avif_decode(file.read(), index), orientation)
    return Scan(plain_raster(samples)._replace(top=2**bits - 1), partial(_encode, bits))
