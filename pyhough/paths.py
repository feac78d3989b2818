"""A caller's name for a file, and the folder that `make` fills."""

import os
from pathlib import Path
from typing import Any

from pyhough.errors import InputError

BUILT = Path(__file__).resolve().with_name("cubins")
FilePath = str | os.PathLike[str]


def checked_path(path: Any) -> Path:
    try:
        if "\0" not in (text := os.fsdecode(path)):
            return Path(text)
    except TypeError:
        pass
    shown = repr(path) if isinstance(path, str) else type(path).__name__
    raise InputError(f"path must be a file's name, not {shown}")
