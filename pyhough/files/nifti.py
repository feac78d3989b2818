"""NIfTI, through nibabel. A voxel's indices i, j and k are X, Y and Z, so a page is a slice k."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from pyhough.errors import InputError
from pyhough.files.kinds import UnusableError, suffix_of
from pyhough.files.page import Page, Picture
from pyhough.files.stacks import METRES, SECONDS, UNNAMED, Stack
from pyhough.pictures.limits import check_image_size

_LONGEST_HEADER = 540
_UNITS = {"meter": "m", "micron": "um"}  # Any other is millimetres, as viewers take it.


def _nibabel(path: Path) -> Any:
    try:
        import nibabel
    except ModuleNotFoundError:
        raise InputError(f"{path} is NIfTI, which needs nibabel: pip install nibabel") from None
    return nibabel


def _stack_of(header: Any) -> Stack:
    lengths = header.get_data_shape()[2:]
    axes = [(axis, n) for axis, n in zip("ZTCQQ", lengths, strict=False) if n > 1][::-1]
    steps = [float(str(step)) for step in header.get_zooms()]  # A float32's 0.8 stays 0.8.
    space, time = header.get_xyzt_units()
    return Stack(
        "".join(axis for axis, _ in axes),
        tuple(length for _, length in axes),
        "nifti",
        {axis: step for axis, step in zip("XYZ", steps, strict=False) if 0 < step < np.inf},
        _UNITS.get(space, "mm"),
        steps[3] * SECONDS.get(time, 1) if len(steps) > 3 else None,
        header=header,
    )


def _read(voxels: Any, index: int, stream: Any) -> Picture:
    values = np.asarray(voxels[:, :, index]).T
    if index == voxels.shape[2] - 1:
        stream.read(1)  # gzip tests its checksum only at the end.
    return Picture(values.astype(values.dtype.newbyteorder("="), order="C"))


def pages(path: Path, file: BinaryIO) -> Iterator[Page]:
    nibabel = _nibabel(path)
    stream = gzip.GzipFile(fileobj=file) if suffix_of(path) == ".nii.gz" else file
    is_second = nibabel.Nifti2Header.may_contain_header(stream.read(_LONGEST_HEADER))
    image = (nibabel.Nifti2Image if is_second else nibabel.Nifti1Image).from_stream(stream)
    if image.get_data_dtype().kind not in "uif" or len(image.shape) < 2:
        raise UnusableError(f"it holds {image.shape} {image.get_data_dtype()}, and no gray slices")
    check_image_size(path, image.shape[1], image.shape[0])
    stack = _stack_of(image.header)
    voxels = image.dataobj.reshape((*image.shape[:2], stack.size))
    for index in range(stack.size):
        yield Page(partial(_read, voxels, index, stream), stack, (index,))


def arranged(
    path: Path, stack: Stack, count: int, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> tuple[list[int], Any]:
    """Return the order in which pages of this shape go into the file, and its header."""
    nibabel, is_whole = _nibabel(path), count == stack.size
    if shape[2:] and (shape[2], dtype.char) != (3, "B"):
        raise InputError(f"cannot write {path}: NIfTI has colour only as 8-bit RGB")
    voxel, shape = "RGB" if shape[2:] else dtype, shape[:2]
    lengths = dict(zip(stack.axes, stack.shape, strict=True)) if is_whole else {"Z": count}
    lengths = {"Z" if axis in UNNAMED else axis: length for axis, length in lengths.items()}
    if stack.header is not None and is_whole:  # The new voxels lie where the old ones did.
        header = stack.header.as_byteswapped("<")
        header.extensions.clear()
        header.set_data_shape((*shape[::-1], *header.get_data_shape()[2:]))
        header.set_intent("none")
        header["cal_min"] = header["cal_max"] = 0
        order = np.arange(count)
    elif set(lengths) <= set("CTZ") and np.prod([*lengths.values()]) == count:
        order = np.arange(count).reshape([*lengths.values()])
        order = order.transpose([list(lengths).index(axis) for axis in "CTZ" if axis in lengths])
        header = nibabel.Nifti1Header(endianness="<")
        outer = np.trim_zeros(np.array([lengths.get(axis, 1) for axis in "ZTC"]) - 1, "b") + 1
        header.set_data_shape((*shape[::-1], *outer))
        scale = METRES.get(stack.unit, 0) / METRES["mm"]
        header.set_qform(np.diag([*(stack.spacing.get(a, 1) * (scale or 1) for a in "XYZ"), 1]), 1)
        header["pixdim"][4] = stack.time_step or 1
        header.set_xyzt_units("mm" if scale else None, "sec")
    else:
        raise InputError(f"cannot write {path}: NIfTI has no axes for {stack.axes}YX")
    try:
        header.set_data_dtype(voxel)
    except nibabel.spatialimages.HeaderDataError:
        raise InputError(f"cannot write {path}: NIfTI cannot hold {dtype}") from None
    header.set_slope_inter(1, 0)
    header.set_data_offset(0)  # nibabel then puts the voxels right after the header.
    return order.ravel().tolist(), header


def write(path: Path, file: BinaryIO, header: Any, slices: Iterable[bytes]) -> None:
    is_zipped = suffix_of(path) == ".nii.gz"
    with gzip.GzipFile("", "wb", 1, file, 0) if is_zipped else nullcontext(file) as stream:
        header.write_to(stream)
        stream.writelines(slices)
