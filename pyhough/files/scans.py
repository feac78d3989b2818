"""A page as its file stores it, so that a changed one can be written back in the same form."""

import tempfile
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO, NamedTuple, cast

import numpy as np
import png
from numpy.typing import NDArray
from PIL import Image, JpegImagePlugin

from pyhough.files.writing import png_chunks
from pyhough.pictures.pillow_images import MIRRORING, TRANSPOSING, orientation_of

Samples = NDArray[Any]
Writer = Callable[[BinaryIO, Samples], None]
Dpi = tuple[float, float]

_LOSSY_QUALITY = 92
# The chunks that say how a PNG's samples look, and its notes.
_KEPT_CHUNKS = b"PLTE tRNS pHYs iCCP sRGB gAMA cHRM cICP sBIT bKGD eXIf tEXt zTXt iTXt".split()
_PNG_GRAY = 0


class Scan(NamedTuple):
    samples: Samples
    """(h, w) or (h, w, channels). One bit is bool."""
    write: Writer
    """It takes samples of the same kind."""
    dpi: Dpi | None = None
    """Along the samples' own rows and columns."""
    profile: bytes | None = None
    has_alpha: bool = False
    """The last channel is alpha, and the others are not multiplied by it."""
    palette: Samples | None = None
    """If the samples are indices: (n, 3) or (n, 4) uint8."""
    orientation: int = 1
    """What EXIF does to the samples to make the picture."""
    copy: Callable[[BinaryIO], None] | None = None
    """Writes a page of a book as it was, where `write` would lose something."""
    loss: str | None = None
    """What `write` cannot keep."""

    @property
    def is_mirrored(self) -> bool:
        return self.orientation in MIRRORING

    @property
    def upright_dpi(self) -> Dpi | None:
        return turned_dpi(self.dpi, self.orientation)


def turned_dpi(dpi: Dpi | None, orientation: int) -> Dpi | None:
    return (dpi[1], dpi[0]) if dpi and orientation in TRANSPOSING else dpi


def sound_dpi(pair: Any) -> Dpi | None:
    """Files give 0, or 0 / 0, where they know none."""
    return (
        (float(pair[0]), float(pair[1]))
        if pair and all(0 < float(n) < np.inf for n in pair)
        else None
    )


def encoded(write: Callable[[BinaryIO], None]) -> bytes:
    """Pillow lets go of the GIL only when it writes to a real file."""
    with tempfile.NamedTemporaryFile() as file:
        write(cast(BinaryIO, file))
        file.seek(0)
        return file.read()


def _palette_of(picture: Image.Image) -> Samples | None:
    if picture.mode != "P":
        return None
    swatch = picture.crop((0, 0, len(picture.getpalette() or []) // 3, 1))
    swatch.frombytes(bytes(range(swatch.width)))
    return np.asarray(swatch.convert("RGBA" if picture.has_transparency_data else "RGB"))[0]


def by_pillow(picture: Image.Image, kind: str, options: dict[str, Any]) -> Scan:
    """`options` are those with which Pillow saves it."""
    mode = picture.mode
    colours = picture.getpalette() if picture.mode == "P" else None

    def write(file: BinaryIO, samples: Samples) -> None:
        if mode == "1":
            result = Image.fromarray(samples)
        else:
            result = Image.frombytes(
                mode, samples.shape[1::-1], samples.astype(stored.dtype).tobytes()
            )
        if colours:
            result.putpalette(colours)
        result.save(file, kind, **options)

    stored = np.asarray(picture)
    return Scan(
        stored.astype(stored.dtype.newbyteorder("="), copy=False),
        write,
        sound_dpi(picture.info.get("dpi")),
        picture.info.get("icc_profile") if mode != "CMYK" else None,
        has_alpha=mode in ("LA", "RGBA"),
        palette=_palette_of(picture),
    )


def _saving_options(picture: Any, head: bytes) -> dict[str, Any]:
    names = "dpi", "icc_profile", "exif", "xmp", "transparency", "progressive", "comment"
    options = {name: picture.info[name] for name in names if name in picture.info}
    if picture.format == "JPEG":
        options |= {
            "qtables": picture.quantization,
            "subsampling": JpegImagePlugin.get_sampling(picture),
            "optimize": True,
        }
    elif picture.format in ("WEBP", "AVIF"):
        options |= {"lossless": b"VP8L" in head, "quality": _LOSSY_QUALITY}
    return options


def _write_png(
    bits: int, colour_type: int, kept: list[tuple[bytes, bytes]], file: BinaryIO, samples: Samples
) -> None:
    if bits < 8 and colour_type == _PNG_GRAY and samples.dtype != bool:  # Pillow scaled them up
        samples = np.rint(samples * ((2**bits - 1) / 255)).astype(np.uint8)
    header, *rest = png_chunks(samples, bits, colour_type, partial(zlib.compress, level=6))
    png.write_chunks(file, [header, *kept, *rest])


def _of_png(picture: Image.Image, file: BinaryIO) -> Scan:
    """Pillow writes neither 16-bit colour nor gray of 2 and 4 bits, and drops most chunks."""
    scan = by_pillow(picture, "PNG", {})
    position = file.tell()
    file.seek(0)
    content = file.read()
    file.seek(position)
    chunks = list(png.Reader(bytes=content).chunks())
    bits, colour_type = chunks[0][1][8:10]
    if bits == 16 and colour_type != _PNG_GRAY:
        from imagecodecs import png_decode  # here, since its import slows every start

        channels = {2: 3, 4: 2, 6: 4}[colour_type]  # a colour key would come as alpha
        scan = scan._replace(samples=png_decode(content)[..., :channels], has_alpha=channels != 3)
    kept = [chunk for chunk in chunks if chunk[0] in _KEPT_CHUNKS]
    return scan._replace(write=partial(_write_png, bits, colour_type, kept))


def of_picture(picture: Any, file: BinaryIO, head: bytes, top: int | None) -> Scan:
    """For any format but TIFF. `top` is the highest sample that its file could hold."""
    if picture.format == "PNG":
        scan = _of_png(picture, file)
    else:
        scan = by_pillow(picture, picture.format, _saving_options(picture, head))
        if top and top > 255 and picture.mode == "RGB":
            scan = scan._replace(loss="its 16-bit colour became 8-bit")
    return scan._replace(orientation=orientation_of(picture))
