"""The C and CUDA types that NumPy can hold, by their usual spellings."""

import re

import numpy as np

SHORT_NAMES = {
    "i8": "i1", "u8": "u1", "i16": "i2", "u16": "u2", "i32": "i4", "u32": "u4", "i64": "i8",
    "u64": "u8", "f16": "f2", "f32": "f4", "f64": "f8",
}  # fmt: skip
_OTHER_NAMES = {
    "bool": "?", "half": "f2", "__half": "f2", "float": "f4", "double": "f8", "size_t": "u8",
    "ssize_t": "i8", "ptrdiff_t": "i8", "intptr_t": "i8", "uintptr_t": "u8", "CUdeviceptr": "u8",
    "uchar": "u1", "ushort": "u2", "uint": "u4", "ulong": "u8", "longlong": "i8", "ulonglong": "u8",
    "dim3": "3u4", "cuComplex": "2f4", "cuFloatComplex": "2f4", "cuDoubleComplex": "2f8",
}  # fmt: skip
_INTEGER_WORDS = {"signed", "unsigned", "char", "short", "int", "long"}
_QUALIFIERS = re.compile(r"\b(const|volatile|restrict|__restrict|__restrict__|struct)\b")


def unqualified(spelling: str) -> str:
    return " ".join(_QUALIFIERS.sub(" ", spelling).split())


def _integer(words: list[str]) -> np.dtype:
    size = 1 if "char" in words else 2 if "short" in words else 8 if "long" in words else 4
    return np.dtype(f"{'u' if 'unsigned' in words else 'i'}{size}")


def dtype_of(spelling: str) -> np.dtype | None:
    """None for a type that only its source defines. A vector, like float4, has a shape."""
    name = unqualified(spelling).removeprefix("std::")
    if code := SHORT_NAMES.get(name) or _OTHER_NAMES.get(name):
        return np.dtype(code)
    if name and _INTEGER_WORDS.issuperset(name.split()):
        return _integer(name.split())
    if match := re.fullmatch(r"(u?)int(8|16|32|64)_t", name):
        return np.dtype(f"{match[1]}int{match[2]}")
    if match := re.fullmatch(
        r"(u?(?:char|short|int|long|longlong)|float|double)([1-4])(_\d+a)?", name
    ):
        return np.dtype((dtype_of(match[1]), (int(match[2]),)))
    if name in ("half2", "__half2"):
        return np.dtype("2f2")
    if match := re.fullmatch(r"(?:(?:cuda|thrust)::[\w:]*)?complex<(float|double)>", name):
        return np.dtype((dtype_of(match[1]), (2,)))
    return None


def alignment_of(dtype: np.dtype) -> int:
    """The GPU loads a vector of two or four in one instruction, which needs its alignment."""
    return min(dtype.itemsize, 16) if dtype.shape in ((2,), (4,)) else dtype.base.itemsize
