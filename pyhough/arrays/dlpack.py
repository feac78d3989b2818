"""DLPack capsules, read and written.

NumPy makes the capsules that we export, and they then get the GPU as their device. So their
deleter is C code, which a consumer may call from any thread, and during exit.
"""

import ctypes
from typing import Any, NamedTuple

import numpy as np

from pyhough.errors import InputError

CPU, CUDA, CUDA_MANAGED = 1, 2, 13
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_READ_ONLY = 1

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


class Layout(NamedTuple):
    pointer: int
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None
    """The strides in bytes, or None if the array is packed."""
    dtype: np.dtype[Any]
    read_only: bool


def _opened(capsule: Any) -> tuple[_Tensor, int]:
    name = _capsule_name(capsule)
    address = _capsule_pointer(capsule, name)
    if name == b"dltensor":
        return _Tensor.from_address(address), 0
    versioned = _Versioned.from_address(address)
    return versioned.tensor, versioned.flags


def take(producer: Any, stream: int, name: str) -> tuple[Any, Layout]:
    """Return a capsule that keeps the memory alive, and its layout. `stream` waits for it."""
    try:
        capsule = producer.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # This is how a producer older than version 1 refuses.
        capsule = producer.__dlpack__(stream=stream)
    tensor, flags = _opened(capsule)
    if tensor.code not in _KINDS or tensor.lanes != 1 or tensor.bits % 8:
        raise InputError(f"{name} has a type that NumPy lacks, such as bfloat16; convert it")
    size, ndim = tensor.bits // 8, tensor.ndim
    return capsule, Layout(
        pointer=(tensor.data or 0) + tensor.byte_offset,
        shape=tuple(tensor.shape[:ndim]),
        strides=tuple(size * step for step in tensor.strides[:ndim]) if tensor.strides else None,
        dtype=np.dtype(f"{_KINDS[tensor.code]}{size}"),
        read_only=bool(flags & _READ_ONLY),
    )


def give(outline: np.ndarray, gpu: int, max_version: tuple[int, int] | None) -> Any:
    """Return a capsule for the GPU memory that this NumPy array describes."""
    capsule = outline.__dlpack__(max_version=max_version)
    tensor, _ = _opened(capsule)
    tensor.device_type, tensor.device_id = CUDA, gpu
    return capsule
