"""Reading a file's pages as arrays."""

import io
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import Error, InputError, Notice, OutOfMemoryError
from pyhough.files import jpeg, jpeg2000, kinds, netpbm, nifti, pillow_files, png_files, video
from pyhough.files.page import CutShortError, Page, Picture, Reading
from pyhough.paths import FilePath, checked_path
from pyhough.pictures.arguments import flag
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.rasters import look_of, mask_of, stored_values_of

_TIFF_SIGNATURES = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in this block into an error that names the file and the cause."""
    try:
        yield
    except (Error, Notice):
        raise
    except MemoryError:
        raise OutOfMemoryError(f"cannot read {path}: out of host memory") from None
    except kinds.UnusableError as error:
        raise InputError(f"cannot read {path}: {error}") from None
    except Exception as error:  # A damaged file can make a decoder raise nearly anything.
        cause = getattr(error, "strerror", None) or f"it is damaged or truncated ({error})"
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
    if kinds.suffix_of(path) == ".npy":
        yield Page(partial(_from_npy, path, how))
        return
    with path.open("rb") as opened:
        head = opened.read(kinds.SMALL_TIFF_BYTES)
        file: Any = opened
        if head.startswith(_TIFF_SIGNATURES) and len(head) < kinds.SMALL_TIFF_BYTES:
            file = io.BytesIO(head)
        elif not opened.seekable():
            file = io.BytesIO(head + opened.read())
        file.seek(0)
        if not head:
            raise kinds.UnusableError("the file is empty")
        if kinds.is_video(path):
            yield from video.pages(path, file)
        elif kinds.is_nifti(path):
            yield from nifti.pages(path, file)
        elif head.startswith(_TIFF_SIGNATURES):
            from pyhough.files import tiff  # Importing tifffile would slow every start.

            yield from tiff.pages(path, file, how)
        else:
            readers: Any = png_files, jpeg, netpbm, jpeg2000
            known = (reader for reader in readers if head.startswith(reader.SIGNATURES))
            yield from next(known, pillow_files).pages(path, file, how)


def _read(path: Path, page: Page) -> Picture:
    with naming(path):
        return page.read()


def open_pages(path: Path, how: Reading) -> Generator[Page, None, None]:
    """Yield a file's pages. One that is not read is not decoded, unless it is a video's frame."""
    with naming(path):
        for page in _pages(path, how):
            yield page._replace(read=partial(_read, path, page))


def first_page(path: Path, how: Reading) -> Picture:
    """Read a file's first page, with a Notice if there are more."""
    with closing(open_pages(path, how)) as pages:
        picture = next(pages).read()
        try:
            if next(pages, None):
                cause = f"{path} has several pages; only the first was used"
                warnings.warn(f"{cause}, and read_pages gives all", Notice, 3)
        except InputError as error:
            warnings.warn(f"{error}; the first page was used", Notice, 3)
    return picture


def _packed(values: NDArray[Any]) -> NDArray[Any]:
    return np.require(values, requirements=["C", "W"])


def reading_of(stored: bool, mask: bool) -> Reading:
    stored, mask = flag(stored, "stored"), flag(mask, "mask")
    return Reading(stored_values_of if stored else mask_of if mask else look_of)


def read_image(path: FilePath, *, stored: bool = False, mask: bool = False) -> NDArray[Any]:
    """Read an image as it looks: (h, w) gray, (h, w, 3) RGB or (h, w, 4) RGBA, turned upright.

    Samples of up to 8 bits come as uint8, and those of up to 16 as uint16. Signed, float and wider
    samples, and .npy files, keep their type.

    path: an image, of which the first page is read, or a .npy file.
    stored: give palette indices and raw samples in place of the look, at their full depth.
    mask: give a mask or labels as their author meant them, with 0 for the background.
    """
    return _packed(first_page(checked_path(path), reading_of(stored, mask)).values)


def read_pages(
    path: FilePath, *, stored: bool = False, mask: bool = False
) -> Iterator[NDArray[Any]]:
    """Yield each page, channel or frame of a file in turn, as `read_image` gives it.

    path: an image, a stack or a video, which needs PyAV. A damaged video gives the frames that are
        sound, and then a Notice.
    stored, mask: as in `read_image`.
    """

    def arrays(pages: Iterator[Page]) -> Iterator[NDArray[Any]]:
        try:
            for page in pages:
                if not page.is_lost:
                    yield _packed(page.read().values)
        except CutShortError as error:
            warnings.warn(str(error), Notice, 2)

    return arrays(open_pages(checked_path(path), reading_of(stored, mask)))


def read_array(path: Path) -> NDArray[Any]:
    """Read a .npy file of any shape and type, mapped read-only; or read an image."""
    if path.suffix.lower() != ".npy":
        return read_image(path)
    with naming(path):
        return _mapped(path, "buifcVS")
