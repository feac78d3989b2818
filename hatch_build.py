"""Builds the cubins that a wheel bundles."""

import os
import subprocess
import sys
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CubinHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        command = ["make", f"-j{os.cpu_count()}", "cubins", f"PYTHON={sys.executable}"]
        subprocess.run(command, cwd=self.root, check=True)
