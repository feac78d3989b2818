"""The sizes past which input is refused."""

import math

from pyhough.errors import InputError
from pyhough.kernels.common import MAX_PIXELS, MAX_SIDE

MAX_CELLS = 2**28
MAX_VOXELS = 2**31 - 1


def check_image_size(name: object, height: int, width: int) -> None:
    if height == 0 or width == 0:
        raise InputError(f"{name} is empty ({width}x{height} pixels)")
    if height > MAX_SIDE or width > MAX_SIDE or height * width > MAX_PIXELS:
        raise InputError(
            f"{name} has {width}x{height} pixels; the limits are {MAX_SIDE} a side and 2^28 in all"
        )


def check_volume_size(name: object, shape: tuple[int, ...]) -> None:
    size = "x".join(map(str, shape[::-1]))
    if 0 in shape:
        raise InputError(f"{name} is empty ({size} voxels)")
    if max(shape) > MAX_SIDE or math.prod(shape) > MAX_VOXELS:
        raise InputError(
            f"{name} has {size} voxels; the limits are {MAX_SIDE} a side and 2^31 - 1 in all"
        )


def check_accumulator_size(angles: float, radii: float) -> None:
    if max(angles, 1) * max(radii, 1) > MAX_CELLS:
        raise InputError(
            f"the accumulator would have {angles:.6g} angles by {radii:.6g} radii, over the limit "
            "of 2^28 cells; use a larger rho or theta step"
        )
