"""Builds the cubins that a wheel bundles, on the systems that have an nvcc."""

import os
import platform
import re
import subprocess
import sys
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CubinHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Whether a wheel has kernels depends on where it was built, so it is never for "any".
        build_data["tag"] = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
        if sys.platform == "linux" and platform.machine() in ("x86_64", "aarch64"):
            command = ["make", f"-j{os.cpu_count()}", "cubins", f"PYTHON={sys.executable}"]
            subprocess.run(command, cwd=self.root, check=True, env={"ARCH": "all"} | os.environ)
        else:
            self.app.display_warning("No nvcc for this system: pyhough will run on the CPU alone.")
