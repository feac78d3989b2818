"""Finding NVIDIA's debugging tools, in its wheels or in the system's toolkit."""

import os
import shutil
import sys
from pathlib import Path

from pyhough.errors import InputError

_ADVICE = "install the CUDA toolkit, or run pip install '.[debug]' in pyhough's folder"


def find_tool(name: str) -> str:
    """Return the path of compute-sanitizer or nvdisasm.

    The system's comes first, since the sanitizer of a wheel before 13.4 cannot start a program.
    """
    found = shutil.which(name) or shutil.which(f"/usr/local/cuda/bin/{name}")
    if not found and sys.platform == "linux":
        from cuda import pathfinder  # Its import would slow every start.

        found = pathfinder.find_nvidia_binary_utility(name)
    if not found:
        raise InputError(f"{name} is not installed: {_ADVICE}")
    return found


def find_cupti() -> str:
    if chosen := os.environ.get("PYHOUGH_CAPTURE_CUPTI"):
        return str(Path(chosen).absolute())
    if sys.platform == "linux":
        from cuda import pathfinder

        try:
            return str(Path(pathfinder.load_nvidia_dynamic_lib("cupti").abs_path).absolute())
        except pathfinder.DynamicLibNotFoundError:
            pass
    raise InputError(f"capturing needs CUPTI, which is not installed: {_ADVICE}")
