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
    "c10::Half": "f2", "cutlass::half_t": "f2",
}  # fmt: skip
# NumPy lacks these, and ml_dtypes has them. The names are ours, CUDA's, PyTorch's and CUTLASS's.
_SMALL_FLOATS = {
    "bfloat16": "bf16 __nv_bfloat16 nv_bfloat16 c10::BFloat16 cutlass::bfloat16_t",
    "float8_e4m3fn": "e4m3 f8e4m3 fp8_e4m3 __nv_fp8_e4m3 c10::Float8_e4m3fn cutlass::float_e4m3_t",
    "float8_e5m2": "e5m2 f8e5m2 fp8_e5m2 __nv_fp8_e5m2 c10::Float8_e5m2 cutlass::float_e5m2_t",
}
_VECTORS = {
    "half2": ("f16", 2), "__half2": ("f16", 2), "__nv_bfloat162": ("bf16", 2),
    "nv_bfloat162": ("bf16", 2), "__nv_fp8x2_e4m3": ("e4m3", 2), "__nv_fp8x4_e4m3": ("e4m3", 4),
    "__nv_fp8x2_e5m2": ("e5m2", 2), "__nv_fp8x4_e5m2": ("e5m2", 4),
}  # fmt: skip
_INTEGER_WORDS = {"signed", "unsigned", "char", "short", "int", "long"}
_QUALIFIERS = re.compile(r"\b(const|volatile|restrict|__restrict|__restrict__|struct)\b")


def unqualified(spelling: str) -> str:
    return " ".join(_QUALIFIERS.sub(" ", spelling).split())


def _integer(words: list[str]) -> np.dtype:
    size = 1 if "char" in words else 2 if "short" in words else 8 if "long" in words else 4
    return np.dtype(f"{'u' if 'unsigned' in words else 'i'}{size}")


def dtype_of(spelling: str) -> np.dtype | None:
    """Return a C type's NumPy type, or None if only its source defines it. A vector has a shape."""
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
    if name in _VECTORS:
        return np.dtype((dtype_of(_VECTORS[name][0]), _VECTORS[name][1:]))
    for own_name, others in _SMALL_FLOATS.items():
        if name in (own_name, *others.split()):
            import ml_dtypes  # Its import would slow every start.

            return np.dtype(getattr(ml_dtypes, own_name))
    if match := re.fullmatch(r"(?:(?:cuda|thrust)::[\w:]*)?complex<(float|double)>", name):
        return np.dtype((dtype_of(match[1]), (2,)))
    return None


def known_dtype(spelling: str) -> np.dtype:
    """Look up a spelling that has been checked."""
    dtype = dtype_of(spelling)
    assert dtype is not None
    return dtype


def is_small_float(dtype: np.dtype | None) -> bool:
    return dtype is not None and dtype.name in _SMALL_FLOATS


def is_float(dtype: np.dtype) -> bool:
    return dtype.kind == "f" or is_small_float(dtype)


def alignment_of(dtype: np.dtype) -> int:
    """Return a type's alignment. A vector of two or four is loaded in one instruction."""
    return min(dtype.itemsize, 16) if dtype.shape in ((2,), (4,)) else dtype.base.itemsize
