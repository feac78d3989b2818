"""Opening the GPU in a thread, while the command's imports go on. Each takes about 0.2 s."""

import ctypes
import threading
from contextlib import suppress

_NEED_NO_GPU = {"--cpu", "-h", "--help", "--version", "inspect", "capture"}


def _open(knows_gpu: bool) -> None:
    """Start the driver. A failure comes again when the command asks, and is reported then."""
    with suppress(OSError):
        driver = ctypes.CDLL("libcuda.so.1")
        if driver.cuInit(0) == 0 and knows_gpu:
            driver.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0)


def open_gpu_early(words: list[str]) -> None:
    """Guess from the unparsed words whether a GPU is needed. A wrong guess only costs time."""
    if not _NEED_NO_GPU.intersection(words):
        knows_gpu = not any(word.startswith(("-g", "--gpu")) for word in words)
        with suppress(RuntimeError):  # The system allows no further thread.
            threading.Thread(target=_open, args=(knows_gpu,), daemon=True).start()
