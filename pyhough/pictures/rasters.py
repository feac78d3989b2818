"""A picture as its file stores it, and the three ways to take it: look, mask and stored values."""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyhough.pictures.pixels import as_labels

Samples = NDArray[Any]
AnyArray = TypeVar("AnyArray", bound=Any)
GRAY, RGB, INKS = 1, 3, 4
# Of EXIF's eight orientations, these mirror a picture, and these swap its axes.
MIRRORING, TRANSPOSING = (2, 4, 5, 7), (5, 6, 7, 8)
_COLOURS_AT_ONCE = 1 << 12


class Raster(NamedTuple):
    samples: Samples
    """(h, w, channels), colours first. Samples of one bit are bool."""
    colours: int = GRAY
    """How many channels make up the colour. Indices into a palette count as gray."""
    alpha: int | None = None
    """The number of the channel that holds alpha."""
    top: int | None = None
    """The highest sample that the file can hold, where the type can hold more."""
    palette: NDArray[np.uint8] | None = None
    """A row of RGB or RGBA for each index."""
    key: Any = None
    """The colour that stands for a clear pixel."""
    missing: float | None = None
    """The value that stands for no data."""
    is_inverted: bool = False
    """White is stored as 0."""
    is_premultiplied: bool = False
    orientation: int = 1
    """What EXIF does to the samples to make the picture."""


def plain_raster(values: Samples) -> Raster:
    """Describe an array that is gray or RGB, with or without alpha after that."""
    samples = np.atleast_3d(values)
    colours = GRAY if samples.shape[2] < RGB else RGB
    return Raster(samples, colours, colours if samples.shape[2] > colours else None)


def upright(values: AnyArray, orientation: int) -> AnyArray:
    """Return a view of a host or GPU array, turned and mirrored as EXIF says."""
    if orientation in (3, 4, 6, 7):
        values = values[::-1]
    if orientation in (2, 3, 7, 8):
        values = values[:, ::-1]
    if orientation not in TRANSPOSING:
        return values
    if isinstance(values, np.ndarray):
        return values.swapaxes(0, 1)
    shape, strides = ((axes[1], axes[0], *axes[2:]) for axes in (values.shape, values.strides))
    return values.restrided(values.pointer, shape, strides)


def _white_of(values: Samples) -> float:
    if values.dtype.kind == "f":
        return max(1.0, float(values.max(where=np.isfinite(values), initial=0)))
    return np.iinfo(values.dtype).max


def _inverted(values: Samples) -> Samples:
    return _white_of(values) - values if values.dtype.kind == "f" else ~values


def _times(values: Samples, factor: Any) -> Samples:
    product = values * factor
    if values.dtype.kind != "f":
        product = np.rint(np.minimum(product, _white_of(values)))
    return product.astype(values.dtype)


def _full_scale(values: Samples, top: int | None) -> Samples:
    if values.dtype == bool:
        return values * np.uint8(255)
    if top is None or values.dtype.char not in "BH" or top == _white_of(values):
        return values
    table = _times(np.arange(top + 1, dtype=values.dtype), _white_of(values) / top)
    return table.take(values, mode="clip")


def _as_numbers(values: Samples) -> Samples:
    return values.astype(np.uint8) if values.dtype == bool else values


def _split(raster: Raster) -> tuple[Samples, Samples | None]:
    at = raster.alpha
    alpha = None if at is None else raster.samples[..., at : at + 1]
    return raster.samples[..., : raster.colours], alpha


def _joined(colours: Samples, alpha: Samples | None) -> Samples:
    if alpha is None:
        return colours[..., 0] if colours.shape[2] == GRAY else colours
    return np.concatenate([np.broadcast_to(colours, (*colours.shape[:2], RGB)), alpha], -1)


def _shown(raster: Raster) -> tuple[Samples, Samples | None]:
    """Return the gray or RGB, and the alpha if there is any, at their type's full scale."""
    stored, alpha = _split(raster)
    alpha = None if alpha is None else _full_scale(alpha, raster.top)
    if raster.palette is not None:
        colours = raster.palette.take(_as_numbers(stored[..., 0]), 0, mode="clip")
        return colours[..., :RGB], colours[..., RGB:] if colours.shape[2] > RGB else alpha
    colours = _full_scale(stored, raster.top)
    if raster.key is not None:
        alpha = (stored != raster.key).any(2, keepdims=True) * np.iinfo(colours.dtype).max
        alpha = alpha.astype(colours.dtype)
    if raster.is_inverted or raster.colours == INKS:
        colours = _inverted(colours)
    if raster.colours == INKS:
        colours = _times(colours[..., :RGB], colours[..., RGB:] / _white_of(colours))
    if alpha is not None and raster.is_premultiplied:
        colours = _times(colours, _white_of(alpha) / np.where(alpha > 0, alpha, np.inf))
    return colours, alpha


def look_of(raster: Raster) -> Samples:
    """Return gray, RGB or RGBA, as a viewer shows it. What is missing becomes NaN."""
    values = _joined(*_shown(raster))
    if raster.missing is not None and values.ndim == 2 and values.itemsize > 1:
        values = np.where(values == raster.missing, np.float32("nan"), values)
    return upright(values, raster.orientation)


def stored_values_of(raster: Raster) -> Samples:
    """Return palette indices or raw samples. Inks come as RGB, since four channels mean RGBA."""
    if raster.colours == INKS:
        return look_of(raster)
    colours, alpha = _split(raster)
    values = _joined(colours, alpha if raster.palette is None else None)
    return upright(_as_numbers(values), raster.orientation)


def nearest_indices(colours: NDArray[np.uint8], palette: NDArray[np.uint8]) -> NDArray[np.intp]:
    words = np.pad(colours, ((0, 0), (0, 0), (0, 4 - colours.shape[2]))).view(np.uint32)[..., 0]
    used = np.unique(words)
    each = used[:, None].view(np.uint8)[:, None, : colours.shape[2]].astype(np.int32)
    parts = np.array_split(each, len(each) // _COLOURS_AT_ONCE + 1)
    nearest = np.concatenate([((part - palette) ** 2).sum(2).argmin(1) for part in parts])
    return nearest[np.searchsorted(used, words)]


def _has_gray_palette(indices: Samples, palette: Samples) -> bool:
    """Say whether a palette holds grays, and no labels.

    Unused entries may have any colour, so they count only on a page that has one index.
    """
    is_gray = (palette[:, :RGB] == palette[:, :1]).all(1)
    if is_gray.all() or not is_gray.any():
        return bool(is_gray.all())
    return bool(is_gray.take(indices, mode="clip").all() and indices.min() < indices.max())


def mask_of(raster: Raster) -> Samples:
    """Return values that are 0 where the author meant nothing, and that tell labels apart."""
    colours, alpha = _shown(raster)
    values = _joined(colours, None)
    if raster.palette is not None:
        values = _as_numbers(raster.samples[..., 0])
    if alpha is not None and not alpha.all():
        values = np.where(alpha[..., 0], as_labels(values) + np.uint32(1), 0)
    elif raster.palette is not None and _has_gray_palette(values, raster.palette):
        values = np.where(colours[..., 0], values + np.uint16(1), 0)
    return upright(values, raster.orientation)
