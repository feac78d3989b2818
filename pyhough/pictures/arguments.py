"""Checks of the caller's arguments. Each returns the value in the form that the jobs take."""

import math
import operator
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.arrays.array import DeviceArray
from pyhough.arrays.interop import is_on_gpu, plain_tensor
from pyhough.arrays.libraries import library_of
from pyhough.errors import InputError
from pyhough.pictures import ranges
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.pillow_images import is_pillow_image, raster_of_argument
from pyhough.pictures.pixels import as_pixels
from pyhough.pictures.rasters import look_of, mask_of

Array = NDArray[Any] | DeviceArray


def array(value: Any, name: str) -> Array:
    """Return a host or device array of bools, integers or floats, of any shape."""
    if type(value) is not DeviceArray:
        if library_of(type(value)) == "torch":
            value = plain_tensor(value)
        if type(value) is not np.ndarray and is_on_gpu(value):
            value = DeviceArray.argument(value, name)
        else:
            value = _host_array(value, name)
    if value.dtype.kind not in "buif" or value.dtype.itemsize > 8:
        raise InputError(f"{name} must hold bools, integers or floats, not {value.dtype}")
    return value


def _host_array(value: Any, name: str) -> NDArray[Any]:
    if isinstance(value, str | bytes) or hasattr(value, "__fspath__"):
        raise InputError(f"{name} must be an array; read_image({value!r}) gives one")
    if is_pillow_image(value):
        return look_of(raster_of_argument(value, name))
    try:
        value = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} is not an array: {error}") from None
    return value if value.dtype.isnative else value.astype(value.dtype.newbyteorder("="))


def as_meant(value: Any, name: str = "mask") -> Any:
    """Take a Pillow image as a mask file is taken: by its labels, or by what is not clear."""
    if type(value) is DeviceArray or not is_pillow_image(value):
        return value
    return mask_of(raster_of_argument(value, name))


def stack(value: Any, name: str) -> Array:
    """Return an array whose first axis counts images."""
    values = array(value, name)
    if not values.shape:
        raise InputError(f"{name} has no first axis, which batch=True needs")
    return values


def image(value: Any, name: str = "image", batch: bool = False) -> Array:
    """Return an array with an image's shape, or a stack of such."""
    values = array(value, name)
    shape = values.shape[1:] if batch is not False and flag(batch, "batch") else values.shape
    if len(shape) != 2:
        if len(shape) != 3 or shape[2] not in (1, 3, 4):
            raise _wrong_shape(name, values.shape, batch)
        if shape[2] == 1:
            values = values[..., 0]
    check_image_size(name, shape[0], shape[1])
    return values


def _wrong_shape(name: str, shape: tuple[int, ...], batch: bool) -> InputError:
    if batch:
        allowed = "(n, h, w), (n, h, w, 3) or (n, h, w, 4)"
        return InputError(f"with batch=True, {name} must be {allowed}, not {shape}")
    advice = "; for a stack of images, pass batch=True" if len(shape) in (3, 4) else ""
    return InputError(f"{name} must be (h, w), (h, w, 3) or (h, w, 4), not {shape}{advice}")


def size_of(images: Array, batch: bool) -> tuple[int, ...]:
    """Return one image's height and width."""
    return images.shape[1:3] if batch else images.shape[:2]


def as_seen(value: Any, value_range: ranges.ValueRange) -> Array:
    """Return a picture to draw on: gray or RGB, in 8 bits as the jobs scale it."""
    values = image(value)
    if value_range is None and values.dtype == np.uint8 and values.shape[2:] != (4,):
        return values
    return as_pixels(ranges.as_eight_bits(np.asarray(values), value_range))


def number(value: Any, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    try:
        if math.isfinite(value) and low <= value <= high:
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    bounds = f" from {low:g} to {high:g}" if high < math.inf else f" of {low:g} or more"
    raise InputError(f"{name} must be a finite number{bounds * (low > -math.inf)}, not {value!r}")


def positive(value: Any, name: str) -> float:
    """Return a number above 0 that float32 can hold."""
    if number(value, name) <= 0:
        raise InputError(f"{name} must be above 0, not {value!r}")
    return number(value, name, 1e-30, 1e30)


def length(value: Any, name: str) -> float | None:
    """Return a length in pixels, or None."""
    return None if value is None else number(value, name, 0, 1e6)


def integer(value: Any, name: str, low: int, high: float = math.inf) -> int:
    try:
        if low <= operator.index(value) <= high:
            return operator.index(value)
    except TypeError:
        pass
    bounds = f"from {low} to {high}" if high < math.inf else f"of {low} or more"
    raise InputError(f"{name} must be an integer {bounds}, not {value!r}")


def flag(value: Any, name: str) -> bool:
    try:
        return bool(value)
    except (TypeError, ValueError, RuntimeError):  # An array has no truth value.
        raise InputError(f"{name} must be True or False, not {type(value).__name__}") from None


def choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def records(value: Any, name: str, fields: tuple[str, ...]) -> NDArray[np.void]:
    """Check records from a detector: its array, one of its records, or a list of them."""
    is_list = isinstance(value, list | tuple) and all(isinstance(each, np.void) for each in value)
    if is_list and not value:
        return np.empty(0, [(field, "f4") for field in fields])
    found = np.atleast_1d(value if is_list or isinstance(value, np.ndarray | np.void) else ())
    if not set(fields) <= set(found.dtype.names or ()):
        raise InputError(f"{name} must be a result of find_{name}, with {', '.join(fields)}")
    if not all(np.isfinite(found[field]).all() for field in fields):
        raise InputError(f"{name} contains NaN or infinity")
    return found
