"""pyhough's own cubins: which file suits a GPU, and loading each once."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyhough.driver.gpu import INSUFFICIENT_DRIVER, Gpu
from pyhough.driver.launch import Launch, LaunchShape, dim3
from pyhough.driver.module import Function, ModuleHandle
from pyhough.driver.parameters import Parameters
from pyhough.driver.requirements import build_problem
from pyhough.errors import BadModuleError, CudaError, InputError
from pyhough.kernels import Export, Sizes
from pyhough.paths import BUILT, checked_path
from pyhough.toolchain import binaries

_FILE_NOT_FOUND = 301
_WRONG_FOR_THIS_GPU = (200, 209)  # These are INVALID_IMAGE and NO_BINARY_FOR_GPU.


class Build:
    """A folder of cubins, and what has been loaded from it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: dict[tuple[Gpu, str], ModuleHandle] = {}
        self.kernels: dict[tuple[Gpu, str, str], Function] = {}


build = Build(BUILT)
_lock = threading.RLock()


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


def candidates(device: Gpu, library: str) -> list[Path]:
    """Return the files that may load, best first. A cubin also runs on later minor versions."""
    (major, minor), folder = device.capability, build.folder
    root = (
        folder
        if any(folder.glob(f"{library}.cubin")) or any(folder.glob(f"*/{library}.*"))
        else BUILT
    )
    paths = [root / f"sm_{major}{m}" / f"{library}.cubin" for m in range(minor, -1, -1)]
    paths += [root / f"{library}.cubin", root / "compute_75" / f"{library}.ptx"]
    return [path for path in paths if path.is_file()]


def problem(device: Gpu, library: str = "libhough") -> str | None:
    """Say why the build in use cannot run on this GPU, and what to do; None if it can."""
    stamp = build.folder / "built-with"
    if stamp.is_file() and (found := build_problem(int(stamp.read_text().split(".")[0]))):
        return found
    if not candidates(device, library):
        return f"{build.folder} has no {library} for {device.architecture}; build it with `make`"
    return None


def _checked_module(path: Path, device: Gpu) -> ModuleHandle:
    if not path.is_relative_to(BUILT):  # To check the package's own would slow every start.
        binaries.read(path)
    try:
        return ModuleHandle(path, device)
    except CudaError as error:
        message = f"{path} does not load on {device.architecture}: {error}"
        raise CudaError(message, error.call, error.result) from None


def _load(device: Gpu, library: str) -> ModuleHandle:
    paths = candidates(device, library)
    if found := problem(device, library):
        raise CudaError(found, "cuModuleLoad", INSUFFICIENT_DRIVER if paths else _FILE_NOT_FOUND)
    for path in paths[:-1]:
        try:
            return _checked_module(path, device)
        except BadModuleError:
            continue
        except CudaError as error:
            if error.result not in _WRONG_FOR_THIS_GPU:
                raise
    return _checked_module(paths[-1], device)


def _look_up(export: Export, module: ModuleHandle) -> Function:
    is_foreign = not module.path.is_relative_to(BUILT)
    if is_foreign and export.name not in module.kernel_names():
        raise InputError(f"{module.path} has no kernel {export.name}")
    found = Function(module, export.name, export.name)
    found.parameters = Parameters(export.names.split(), export.codes.split())
    if is_foreign and found.parameter_sizes != found.parameters.sizes:
        raise InputError(
            f"{export.name} in {module.path} has parameters of {found.parameter_sizes} bytes, and "
            f"this version of pyhough passes {found.parameters.sizes}"
        )
    # Code for an older GPU lacks the instruction that waits.
    found.may_start_early = export.waits and found.attribute("PTX_VERSION") >= 90
    return found


def kernel(export: Export, device: Gpu) -> Function:
    """Return one of our own kernels, from the build in use."""
    current, key = build, (device, export.library, export.name)
    if key not in current.kernels:
        with _lock:
            if (device, export.library) not in current.modules:
                current.modules[device, export.library] = _load(device, export.library)
        current.kernels[key] = _look_up(export, current.modules[device, export.library])
    return current.kernels[key]


def launch_of(
    export: Export, device: Gpu, grid: Sizes, block: Sizes, shared: int, arguments: Sequence[Any]
) -> Launch:
    launch = Launch(kernel(export, device), LaunchShape(dim3(grid), dim3(block), shared))
    launch.pack(arguments)
    return launch
