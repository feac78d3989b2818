"""The formats that Pillow codes: BMP, GIF, WebP, AVIF, PBM, PFM and others."""

import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from pyhough.files import avif
from pyhough.files.kinds import LOSSY_QUALITY, UnusableError
from pyhough.files.page import Page, Picture, Reading, Scan, sound_dpi
from pyhough.files.stacks import SEQUENCE
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.pillow_images import orientation_of, palette_of, raster_of
from pyhough.pictures.rasters import Raster, Samples, look_of, nearest_indices

_NOTES = "dpi", "icc_profile", "exif", "xmp", "transparency", "comment"


def encode(
    samples: Samples, kind: str, options: dict[str, Any], mode: str = "", palette: Any = None
) -> bytes:
    """Return a file's bytes. `kind` is Pillow's name for the format, and `options` go to `save`."""
    if kind == "BMP" and samples.shape[2:] == (4,):  # Pillow would write a header with no alpha.
        per_metre = round(options.get("dpi", (96,))[0] / 0.0254)
        return bytes(imagecodecs.bmp_encode(np.ascontiguousarray(samples), ppm=per_metre))
    picture = Image.fromarray(samples[..., 0] if samples.shape[2:] == (1,) else samples)
    if mode == "CMYK":
        picture = Image.frombytes(mode, picture.size, picture.tobytes())
    if palette is not None:
        picture.putpalette(palette[:, :3].tobytes())
    with tempfile.NamedTemporaryFile() as file:  # Pillow frees the GIL only for a real file.
        picture.save(file, kind, **options)
        file.write(b"\0")  # It misses a last write that a full disk cut short, but this then fails.
        file.seek(0)
        return file.read()[:-1]


def _with_palette(raster: Raster, palette: NDArray[np.uint8]) -> Raster:
    """Pillow gives a GIF's later pages as colours. Restore their indices, if they have any."""
    colours = look_of(raster)[..., : palette.shape[1]]
    if colours.shape[2] < palette.shape[1]:
        return raster
    indices = nearest_indices(colours, palette).astype(np.uint8)
    is_exact = np.array_equal(palette[indices], colours) and raster.samples.shape == colours.shape
    return Raster(indices[..., None], palette=palette) if is_exact else raster


def _read(
    path: Path, file: BinaryIO, picture: Any, head: bytes, palette: Any, how: Reading
) -> Picture:
    check_image_size(path, picture.height, picture.width)
    if picture.format == "AVIF" and (bits := avif.depth_of(head)) > 8:
        scan = avif.scan_of(file, bits, picture.tell(), orientation_of(picture))
        return Picture(how.take(scan.raster), scan)
    raster = raster_of(picture)
    if palette is not None and how.take is not look_of and picture.mode in ("RGB", "RGBA"):
        raster = _with_palette(raster, palette)
    options = {name: picture.info[name] for name in _NOTES if name in picture.info}
    if picture.format in ("WEBP", "AVIF"):
        options |= {"lossless": b"VP8L" in head, "quality": LOSSY_QUALITY}
    write = partial(encode, kind=picture.format, options=options, palette=raster.palette)
    scan = Scan(raster, write, sound_dpi(options.get("dpi")), options.get("icc_profile"))
    if picture.format == "PPM" and picture.mode == "1":  # A PBM stores black as 1.
        raster = Raster(~raster.samples, is_inverted=True)
    return Picture(how.take(raster), scan)


def pages(path: Path, file: BinaryIO, how: Reading) -> Iterator[Page]:
    file.seek(0)
    head = file.read(1 << 16)
    try:
        picture = Image.open(file)
    except UnidentifiedImageError:
        start = ascii(head[:16])[1:]
        raise UnusableError(f"it is in no known image format, and starts with {start}") from None
    except Image.DecompressionBombError as error:
        raise UnusableError(f"{error} Raise PIL.Image.MAX_IMAGE_PIXELS to read it.") from None
    # A Photoshop file's further frames are its layers.
    if picture.format == "PSD" or not getattr(picture, "is_animated", False):
        yield Page(partial(_read, path, file, picture, head, None, how))
        return
    check_image_size(path, picture.height, picture.width)
    palette = palette_of(picture) if picture.mode == "P" else None
    for number in count():
        try:
            picture.seek(number)
        except EOFError:
            return
        yield Page(partial(_read, path, file, picture, head, palette, how), SEQUENCE, (number,))
