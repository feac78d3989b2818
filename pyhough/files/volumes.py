"""Volumes: a TIFF stack, or a .npy file of three axes."""

import math
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError, Notice
from pyhough.files.atomic import replacing
from pyhough.files.kinds import is_tiff
from pyhough.files.page import Picture, Reading
from pyhough.files.reading import naming, open_pages, read_array
from pyhough.files.writing import write_image
from pyhough.pictures.limits import check_volume_size
from pyhough.pictures.pixels import as_mask

VOLUME_SUFFIXES = ".tif", ".tiff", ".npy"


def _recorded_spacing(tiff: Any) -> list[float]:
    """A voxel's Z, Y and X, as an ImageJ or OME file has them; fewer if it lacks one."""
    if "spacing" in (imagej := tiff.imagej_metadata or {}):
        per_x, per_y = tiff.pages.first.resolution
        return [imagej["spacing"], 1 / per_y, 1 / per_x] if per_x and per_y else []
    ome = tiff.ome_metadata or ""
    sizes = [re.search(rf'PhysicalSize{axis}="(\d*\.?\d+([eE][-+]?\d+)?)"', ome) for axis in "ZYX"]
    return [float(size[1]) for size in sizes if size]


def _check_tiff(path: Path, has_sampling: bool) -> None:
    """Its pages may be times or channels as well as slices, which would stack to nonsense."""
    import tifffile  # here, since its import slows every start

    with naming(path), tifffile.TiffFile(path) as tiff:
        axes, shape = tiff.series[0].axes, tiff.series[0].shape
        spacing = _recorded_spacing(tiff)
    stacked = {axis: size for axis, size in zip(axes, shape, strict=True) if axis not in "YXS"}
    if len(shape) - ("S" in axes) > 3:
        raise InputError(
            f"{path} has the axes {axes}, of {shape}; save one time and channel as a volume"
        )
    check_volume_size(path, (*stacked.values(), *(shape[axes.index(axis)] for axis in "YX")))
    is_uneven = len(spacing) == 3 and not math.isclose(min(spacing), max(spacing), rel_tol=1e-3)
    if is_uneven and not has_sampling:
        sizes = ",".join(f"{size:g}" for size in spacing)
        advice = f"distances take them as cubes of 1, unless you pass --sampling {sizes}"
        warnings.warn(f"{path} has voxels that are no cubes; {advice}", Notice, 2)


def _slices(path: Path, how: Reading) -> Iterator[Picture]:
    with closing(open_pages(path, how)) as pages:
        first = None
        for number, page in enumerate(pages, 1):
            picture = page.read()
            form = picture.values.shape, picture.values.dtype
            if form != (first := first or form):
                raise InputError(
                    f"page {number} of {path} is {form[0]} {form[1]}, "
                    f"and page 1 {first[0]} {first[1]}"
                )
            check_volume_size(path, (number, *form[0][:2]))
            yield picture


def read_volume(path: Path, how: Reading, has_sampling: bool) -> Picture:
    """(d, h, w). The colours of a page become one number, which is 0 for black.

    Without `has_sampling`, a stack that records an uneven spacing gets a Notice.
    """
    if path.suffix.lower() == ".npy":
        values = read_array(path)
        if values.ndim != 3:
            raise InputError(f"{path} has shape {values.shape}, and a volume (d, h, w)")
        return Picture(values)
    if is_tiff(path) and path.is_file():
        _check_tiff(path, has_sampling)
    pictures = list(_slices(path, how))
    if len(pictures) == 1 and pictures[0].values.ndim == 3:
        raise InputError(f"{path} is one colour picture, not a stack; save slices as gray pages")
    return Picture(np.stack([as_labels(each.values) for each in pictures]), pictures[0].disguise)


def as_labels(image: NDArray[Any]) -> NDArray[Any]:
    """One number for each colour."""
    if image.ndim == 2:
        return image
    if image.dtype.kind != "u" or image.itemsize > 2:
        return as_mask(image)
    wide = np.dtype(f"u{4 * image.itemsize}")
    return image[..., :3] @ (1 << 8 * image.itemsize * np.arange(3)).astype(wide)


def write_volume(path: Path, values: NDArray[Any]) -> None:
    if not is_tiff(path):
        write_image(path, values)
        return
    import tifffile  # here, since its import slows every start

    with replacing(path) as file:
        tifffile.imwrite(file, values, photometric="minisblack")
