"""A texture object over a buffer, for the word tex:FILE."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device
from pyhough.driver.calls import call, call_quietly, cu
from pyhough.driver.handles import Owned
from pyhough.toolchain.compiler import is_source

_ADDRESS_MODES = "wrap", "mirror", "border"
TEXTURE_FLAGS = "linear", "unit", "normalized", *_ADDRESS_MODES
_FORMATS = {"u": "UNSIGNED_INT{}", "i": "SIGNED_INT{}", "f16": "HALF", "f32": "FLOAT"}
_ALIGNMENT = 512  # It suits the start and the pitch of a texture on every GPU.


def texels(values: NDArray[Any], flags: Collection[str]) -> NDArray[Any]:
    """Return a row or a picture, with RGB as RGBA. Raises ValueError if no texture can hold it."""
    is_integer = values.dtype.kind in "iu"
    if values.dtype.name not in ("float16", "float32") and not (
        is_integer and values.itemsize <= 4
    ):
        raise ValueError(f"a texture holds no {values.dtype}; add a type, as in :f32")
    if values.shape[2:] not in ((), (1,), (2,), (3,), (4,)) or not values.ndim or not values.size:
        raise ValueError(f"a texture is a row, or a picture of 1 to 4 channels, not {values.shape}")
    if "unit" in flags and not (is_integer and values.itemsize < 4):
        raise ValueError(":unit is for integers of 8 or 16 bits")
    if "linear" in flags and is_integer and "unit" not in flags:
        raise ValueError(":linear needs floats; add :f32, or :unit to read from 0 to 1")
    if {"wrap", "mirror"} & {*flags} and "normalized" not in flags:
        raise ValueError(":wrap and :mirror need :normalized")
    if values.ndim == 1 and {*flags} - {"unit"}:
        raise ValueError("a texture of one dimension is for tex1Dfetch, and takes only :unit")
    if values.shape[2:] == (3,):
        opaque = np.iinfo(values.dtype).max if is_integer else 1
        return np.pad(values, ((0, 0), (0, 0), (0, 1)), constant_values=opaque)
    return values


def check_reads(values: NDArray[Any], flags: Collection[str], file: Path) -> None:
    """Refuse integers that the source reads as floats. A GPU would hand over their bare bits."""
    text = file.read_text(errors="replace") if is_source(file) else ""
    reads = re.findall(r"\btex[12]D\w*\s*<\s*(\w+)", text)
    is_integer = values.dtype.kind in "iu" and "unit" not in flags
    if is_integer and reads and all(each.startswith("float") for each in reads):
        raise ValueError(f"{file} reads floats; add :f32 for the values, or :unit for 0 to 1")


class Texture(Owned):
    """A texture object, over the values that `texels` gave."""

    def __init__(self, device: Device, values: NDArray[Any], flags: Collection[str]) -> None:
        self.device = device
        height, width, channels = (
            (1, len(values), 1) if values.ndim == 1 else np.atleast_3d(values).shape
        )
        rows = np.ascontiguousarray(values).reshape(height, -1).view(np.uint8)
        rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % _ALIGNMENT)))
        room = DeviceArray(rows.size + _ALIGNMENT, np.uint8, device, name="texture")
        self._memory = room[-room.pointer % _ALIGNMENT :][: rows.size]
        self._memory.upload(rows.ravel())

        kind, bits = values.dtype.kind, 8 * values.itemsize
        spelling = _FORMATS.get(kind) or _FORMATS[f"f{bits}"]
        element = getattr(cu.CUarray_format, f"CU_AD_FORMAT_{spelling.format(bits)}")
        resource = cu.CUDA_RESOURCE_DESC()
        if values.ndim == 1:
            resource.resType, place = cu.CUresourcetype.CU_RESOURCE_TYPE_LINEAR, resource.res.linear
            place.sizeInBytes = values.nbytes
        else:
            resource.resType, place = (
                cu.CUresourcetype.CU_RESOURCE_TYPE_PITCH2D,
                resource.res.pitch2D,
            )
            place.width, place.height, place.pitchInBytes = width, height, rows.shape[1]
        place.devPtr, place.format, place.numChannels = self._memory.pointer, element, channels

        outside = next((flag for flag in flags if flag in _ADDRESS_MODES), "clamp").upper()
        between = "LINEAR" if "linear" in flags else "POINT"
        reading = cu.CUDA_TEXTURE_DESC()
        reading.addressMode = [getattr(cu.CUaddress_mode, f"CU_TR_ADDRESS_MODE_{outside}")] * 3
        reading.filterMode = getattr(cu.CUfilter_mode, f"CU_TR_FILTER_MODE_{between}")
        reading.flags = bits = (0 if "unit" in flags else cu.CU_TRSF_READ_AS_INTEGER) | (
            cu.CU_TRSF_NORMALIZED_COORDINATES if "normalized" in flags else 0
        )
        with device:
            self.handle = call(cu.cuTexObjectCreate, resource, reading, None)
        sizes = f"{channels}, " + (
            f"{width}, {height}, {rows.shape[1]}" if values.ndim > 1 else f"{values.nbytes}, 1, 0"
        )
        modes = f"CU_TR_ADDRESS_MODE_{outside}, CU_TR_FILTER_MODE_{between}, {bits}"
        self._c_arguments = f"{element.name}, {sizes}, {modes}"

    def in_c(self, address: Callable[[DeviceArray], str]) -> str:
        """Return the call of replay.h that makes the same texture."""
        return f"texture({address(self._memory)}, {self._c_arguments})"

    def _destroy(self, handle: Any) -> None:
        call_quietly(cu.cuTexObjectDestroy, handle)
