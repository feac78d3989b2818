"""pyhough's own cubins: which file suits a GPU, and loading each once."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyhough.driver.device import INSUFFICIENT_DRIVER, Device
from pyhough.driver.kernel import Kernel
from pyhough.driver.module import Module
from pyhough.driver.requirements import build_problem
from pyhough.driver.signature import Signature
from pyhough.errors import CudaError, InputError
from pyhough.kernels import Export
from pyhough.paths import checked_path

BUNDLED = Path(__file__).resolve().parents[1] / "cubins"
_FILE_NOT_FOUND = 301
_WRONG_FOR_THIS_GPU = (200, 209)  # INVALID_IMAGE, NO_BINARY_FOR_GPU


class Build:
    """A folder of cubins, and what has been loaded from it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: dict[tuple[Device, str], Module] = {}
        self.kernels: dict[tuple[Device, str, str], Kernel] = {}


build = Build(BUNDLED)
_lock = threading.Lock()


@contextmanager
def cubins(path: str | os.PathLike[str]) -> Iterator[None]:
    """Load pyhough's kernels from your own build, in every thread, until the block ends.

    The folder holds libhough.cubin or its siblings, or sm_XX folders as `make` writes them.
    A library that it lacks comes from the package. Each block reads the files afresh.
    """
    global build
    chosen = checked_path(path).resolve()
    patterns = "lib*.cubin", "sm_*/lib*.cubin", "compute_75/lib*.ptx"
    if not any(any(chosen.glob(pattern)) for pattern in patterns):
        raise InputError(f"{path} is not a folder with libhough.cubin or its siblings")
    previous, build = build, Build(chosen)
    try:
        yield
    finally:
        build = previous


def candidates(device: Device, library: str) -> list[Path]:
    """The files that may load, best first. A cubin also runs on later minor versions."""
    (major, minor), folder = device.capability, build.folder
    root = (
        folder
        if any(folder.glob(f"{library}.cubin")) or any(folder.glob(f"*/{library}.*"))
        else BUNDLED
    )
    paths = [root / f"sm_{major}{m}" / f"{library}.cubin" for m in range(minor, -1, -1)]
    paths += [root / f"{library}.cubin", root / "compute_75" / f"{library}.ptx"]
    return [path for path in paths if path.is_file()]


def problem(device: Device, library: str = "libhough") -> str | None:
    """Why the build in use cannot run on this GPU, and what to do; None if it can."""
    stamp = build.folder / "built-with"
    if stamp.is_file() and (found := build_problem(int(stamp.read_text().split(".")[0]))):
        return found
    if not candidates(device, library):
        return f"{build.folder} has no {library} for {device.architecture}; build it with `make`"
    return None


def _load(device: Device, library: str) -> Module:
    paths = candidates(device, library)
    if found := problem(device, library):
        raise CudaError(found, "cuModuleLoad", INSUFFICIENT_DRIVER if paths else _FILE_NOT_FOUND)
    load = Module.trusted if paths[0].is_relative_to(BUNDLED) else Module
    for path in paths[:-1]:
        try:
            return load(path, device)
        except CudaError as error:
            if error.result not in _WRONG_FOR_THIS_GPU:
                raise
    return load(paths[-1], device)


def kernel(export: Export, device: Device) -> Kernel:
    """One of our own kernels, from the build in use."""
    current, key = build, (device, export.library, export.name)
    if key not in current.kernels:
        with _lock:
            if (device, export.library) not in current.modules:
                current.modules[device, export.library] = _load(device, export.library)
        module = current.modules[device, export.library]
        if current.folder == BUNDLED:  # which the tests have checked
            found = Kernel(module, export.name, Signature.declared(export.parameters))
        else:
            found = module.kernel(export.name, export.parameters)
        # Code for an older GPU lacks the instruction that waits.
        found.may_start_early = export.waits and found.attribute("PTX_VERSION") >= 90
        current.kernels[key] = found
    return current.kernels[key]
