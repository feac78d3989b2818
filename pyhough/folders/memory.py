"""The C library's allocator, as a run over many large images needs it."""

import ctypes
import platform

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3  # These are mallopt's M_ constants.


def keep_freed_memory() -> None:
    """Stop glibc from returning large arrays, since threads then queue for fresh pages."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 << 20)  # It allows no more.
        mallopt(_TRIM_THRESHOLD, 256 << 20)
        mallopt(_TOP_PAD, 64 << 20)  # It then keeps a thread's whole heap, even when empty.
