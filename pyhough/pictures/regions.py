"""`region`: a mask that marks the part of its pictures at which a detector looks."""

from typing import Any

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.errors import InputError
from pyhough.pictures import arguments
from pyhough.pictures.arguments import Array


def checked(region: Any, image: Array, batch: bool) -> Array | None:
    """Return one mask, which serves every image of a batch."""
    if region is None:
        return None
    mask = arguments.array(arguments.as_meant(region, "region"), "region")
    size = arguments.size_of(image, batch)
    if mask.shape[:2] != size or mask.shape[2:] not in ((), (1,), (3,), (4,)):
        whose = "one image's" if batch else "the image's"
        raise InputError(f"region must be a mask of {whose} size, {size}, not {mask.shape}")
    return arguments.image(mask, "region")


def beside(image: Array, region: Array | None, batch: bool) -> tuple[Array, ...]:
    """Return a detector's inputs. In a batch, the one region appears once for each image."""
    if region is None:
        return (image,)
    if batch and isinstance(region, DeviceArray):
        region = region.restrided(region.pointer, (len(image), *region.shape), (0, *region.strides))
    elif batch:
        region = np.broadcast_to(region, (len(image), *region.shape))
    return image, region
