"""pyhough's own cubins: which file suits a GPU, and loading each once."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyhough.driver.device import Device, driver_version
from pyhough.driver.module import Kernel, Module
from pyhough.driver.signature import Signature
from pyhough.errors import CudaError, InputError

BUNDLED = Path(__file__).resolve().parents[1] / "cubins"
_FIRST_DRIVER = {12: 525, 13: 580}
_WRONG_FOR_THIS_GPU = (200, 209)  # INVALID_IMAGE, NO_BINARY_FOR_GPU

folder = BUNDLED
generation = 0
"""Changes with the folder. It is a cheaper key for what depends on that."""
_modules: dict[tuple[Path, Device, str], Module] = {}
_lock = threading.Lock()


@contextmanager
def cubins(path: str | os.PathLike[str]) -> Iterator[None]:
    """Load pyhough's kernels from your own build, in every thread, until the block ends.

    The folder holds libhough.cubin or its siblings, or sm_XX folders as `make` writes them.
    A library that it lacks comes from the package.
    """
    global folder, generation
    chosen = Path(path).resolve()
    patterns = "lib*.cubin", "sm_*/lib*.cubin", "compute_75/lib*.ptx"
    if not any(any(chosen.glob(pattern)) for pattern in patterns):
        raise InputError(f"{path} is not a folder with libhough.cubin or its siblings")
    previous = folder, generation
    folder, generation = chosen, hash(chosen)
    try:
        yield
    finally:
        folder, generation = previous


def candidates(device: Device, library: str) -> list[Path]:
    """The files that may load, best first. A cubin also runs on later minor versions."""
    major, minor = device.capability
    root = (
        folder
        if any(folder.glob(f"{library}.cubin")) or any(folder.glob(f"*/{library}.*"))
        else BUNDLED
    )
    paths = [root / f"sm_{major}{m}" / f"{library}.cubin" for m in range(minor, -1, -1)]
    paths += [root / f"{library}.cubin", root / "compute_75" / f"{library}.ptx"]
    return [path for path in paths if path.is_file()]


def _check_driver() -> None:
    stamp = folder / "built-with"
    if not stamp.is_file():
        return
    needed, (major, minor) = int(stamp.read_text().split(".")[0]), driver_version()
    if major < needed:
        release = f" (NVIDIA driver {_FIRST_DRIVER[needed]})" if needed in _FIRST_DRIVER else ""
        raise CudaError(
            f"the driver supports CUDA {major}.{minor}, "
            f"and these kernels need CUDA {needed}.0{release} or later",
            "cuDriverGetVersion",
            35,
        )


def _load(device: Device, library: str) -> Module:
    _check_driver()
    paths = candidates(device, library)
    if not paths:
        major, minor = device.capability
        message = f"{folder} has no {library} for sm_{major}{minor}; build it with `make`"
        raise CudaError(message, "cuModuleLoad", 301)
    for path in paths[:-1]:
        try:
            return Module(path, device)
        except CudaError as error:
            if error.result not in _WRONG_FOR_THIS_GPU:
                raise
    return Module(paths[-1], device)


class Export:
    """A kernel that one of our libraries exports, declared as in its source.

    `waits` says that it calls waitForPreviousKernel.
    """

    def __init__(self, library: str, name: str, parameters: str, *, waits: bool = False) -> None:
        self._waits = waits
        self.library, self.name, self.signature = library, name, Signature(parameters)
        self._kernels: dict[tuple[int, Device], Kernel] = {}

    def on(self, device: Device) -> Kernel:
        try:
            return self._kernels[generation, device]
        except KeyError:
            pass
        with _lock:
            key = folder, device, self.library
            if key not in _modules:
                _modules[key] = _load(device, self.library)
            kernel = Kernel(_modules[key], self.name, self.signature)
            if folder != BUNDLED:  # the tests check our own build
                kernel.check_signature()
            elif self._waits:
                kernel.may_start_early = kernel.attribute("PTX_VERSION") >= 90
            return self._kernels.setdefault((generation, device), kernel)
