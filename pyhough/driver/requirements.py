"""What pyhough needs of a machine. Each function names what is missing and the way out, or None."""

import sys

from pyhough.driver.calls import cu, driver_version

LOWEST_CAPABILITY = 7, 5
_DRIVERS = {(12, 4): 550, (12, 8): 570, (13, 0): 580}  # Each is the first for its CUDA version.
_ON_THE_CPU = "or run on the CPU (--cpu, device='cpu')"


def _named(version: tuple[int, int]) -> str:
    driver = f" (NVIDIA driver {_DRIVERS[version]})" if version in _DRIVERS else ""
    return "CUDA {}.{}".format(*version) + driver


def _supported() -> str:
    return "the driver supports CUDA {}.{}".format(*driver_version())


def installation_problem() -> str | None:
    if sys.platform != "linux":
        return "this installation has no kernels, since they need Linux"
    if cu is None:
        return "this installation has no kernels, since cuda-bindings is not installed"
    return None


def gpu_problem(capability: tuple[int, int]) -> str | None:
    if capability < LOWEST_CAPABILITY:
        return (
            "it has compute capability {}.{}, and pyhough needs {}.{}; pick another GPU, ".format(
                *capability, *LOWEST_CAPABILITY
            )
            + _ON_THE_CPU
        )
    # Parameter sizes came in 12.4. The bindings for CUDA 13 time events by a call of 12.8.
    if driver_version() < (12, 4):
        return f"{_supported()}, and pyhough needs {_named((12, 4))}; update it, {_ON_THE_CPU}"
    if driver_version() < (12, 8) and cu.CUDA_VERSION >= 13000:
        return (
            f"{_supported()}, and cuda-bindings 13 needs {_named((12, 8))}; "
            "update it, or pip install 'cuda-bindings==12.9.*'"
        )
    return None


def build_problem(cuda_major: int) -> str | None:
    """Say why the driver cannot load kernels from an nvcc of this version."""
    if driver_version()[0] >= cuda_major:
        return None
    return (
        f"{_supported()}, and these kernels need {_named((cuda_major, 0))}; update it, "
        "or install pyhough again with NVCC= set to an nvcc 12.8 or 12.9"
    )
