"""Reading a file's pages as arrays."""

import io
import re
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pyhough.errors import Error, InputError, Notice, OutOfMemoryError
from pyhough.files import kinds, pillow_files, video
from pyhough.files.page import CutShortError, Page, Picture, Reading
from pyhough.paths import FilePath, checked_path
from pyhough.pictures.arguments import flag
from pyhough.pictures.drawing import packed_rgb
from pyhough.pictures.limits import check_image_size

# As NumPy and Pillow's decoders put it.
_ENDS_EARLY = re.compile(
    "mmap length|file is trunc|Truncated|not enough image|Reached EOF|only got"
)
_IS_BROKEN = re.compile("could not create decoder|broken data stream")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (Error, Notice):
        raise
    except MemoryError:
        raise OutOfMemoryError(f"cannot read {path}: out of host memory") from None
    except Exception as error:  # a damaged file can make a decoder raise nearly anything
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        if _ENDS_EARLY.search(cause):
            cause = "the file is truncated"
        elif _IS_BROKEN.search(cause):
            cause = "it is damaged or truncated"
        elif isinstance(error, Image.DecompressionBombError):
            cause += " Raise PIL.Image.MAX_IMAGE_PIXELS to read it."
        raise InputError(f"cannot read {path}: {cause}") from None


def _mapped(path: Path, types: str) -> NDArray[Any]:
    values = np.lib.format.open_memmap(path, mode="r")
    if values.dtype.kind not in types:
        raise InputError(f"{path} holds {values.dtype}, not bools, integers or floats")
    return np.asarray(values)


def _from_npy(path: Path, how: Reading) -> Picture:
    values = _mapped(path, "buif")
    if how.any_shape:
        return Picture(values)
    if values.ndim < 2 or values.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(
            f"{path} has shape {values.shape}, not (h, w), (h, w, 3) or (h, w, 4){how.shape_advice}"
        )
    check_image_size(path, *values.shape[:2])
    values = values[..., 0] if values.shape[2:] == (1,) else values
    values = np.array(values, values.dtype.newbyteorder("="), order="C")
    return Picture(values)


def _pages(path: Path, how: Reading) -> Iterator[Page]:
    if path.suffix.lower() == ".npy":
        yield Page(partial(_from_npy, path, how))
        return
    with path.open("rb") as opened:
        file: Any = opened if opened.seekable() else io.BytesIO(opened.read())
        head = file.read(kinds.HEAD_BYTES)
        file.seek(0)
        if head and kinds.is_video(path):
            yield from video.pages(path, file)
            return
        kinds.refuse_other_kinds(head)
        if head.startswith(kinds.TIFF):
            from pyhough.files import tiff  # here, since tifffile's import slows every start

            yield from tiff.pages(path, file, how)
        else:
            yield from pillow_files.pages(path, file, head, how)


def _read(path: Path, page: Page) -> Picture:
    with naming(path):
        return page.read()


def open_pages(path: Path, how: Reading) -> Generator[Page, None, None]:
    """Those that are passed over are not decoded, unless they are frames."""
    with naming(path):
        for page in _pages(path, how):
            yield page._replace(read=partial(_read, path, page))


def first_page(path: Path, how: Reading, advice: str) -> Picture:
    """With a Notice, which ends in `advice`, if there are more."""
    with closing(open_pages(path, how)) as pages:
        picture = next(pages).read()
        try:
            if next(pages, None):
                warnings.warn(
                    f"{path} has several pages; only the first was used{advice}", Notice, 3
                )
        except InputError as error:
            warnings.warn(f"{error}; the first page was used", Notice, 3)
    return picture


def _packed(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype == np.uint8 and values.shape[2:] == (3,) and not values.flags.c_contiguous:
        return packed_rgb(values)
    return np.require(values, requirements=["C", "W"])


def read_image(path: FilePath, *, stored: bool = False) -> NDArray[Any]:
    """An image as it looks: (h, w) gray, (h, w, 3) RGB or (h, w, 4) RGBA, turned upright.

    It is uint8, except that wide gray, signed and float samples, and .npy files, keep their type.

    path: an image, of which the first page is read, or a .npy file.
    stored: give palette indices and raw samples in place of the look, at their full depth.
    """
    how = Reading(stored=flag(stored, "stored"))
    return _packed(first_page(checked_path(path), how, "; read_pages gives all").values)


def read_pages(path: FilePath, *, stored: bool = False) -> Iterator[NDArray[Any]]:
    """Each page or frame of a file in turn, as `read_image` gives it.

    path: an image, a stack or a video, which needs PyAV. A damaged video gives the frames that are
        sound, and then a Notice.
    stored: as in `read_image`.
    """

    def arrays(pages: Iterator[Page]) -> Iterator[NDArray[Any]]:
        try:
            for page in pages:
                if not page.is_lost:
                    yield _packed(page.read().values)
        except CutShortError as error:
            warnings.warn(str(error), Notice, 2)

    return arrays(open_pages(checked_path(path), Reading(stored=flag(stored, "stored"))))


def read_array(path: Path) -> NDArray[Any]:
    """A .npy file of any shape and type, mapped read-only; or an image."""
    if path.suffix.lower() != ".npy":
        return read_image(path)
    with naming(path):
        return _mapped(path, "buifcVS")
