"""The named numbers in a calibration file, whether it is YAML, JSON, XML, .npz or NAME=VALUE."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError

_MOST_BYTES, _MOST_NUMBERS, _DEEPEST = 1 << 18, 64, 4


def _words(value: Any, depth: int = 0) -> Iterator[str]:
    """Flatten lists, and the matrices of OpenCV and ROS, which keep their numbers under `data`."""
    if isinstance(value, Mapping):
        value = value.get("data", "?")
    if isinstance(value, list | tuple) and depth < _DEEPEST:
        for each in value[: _MOST_NUMBERS + 1]:
            yield from _words(each, depth + 1)
    elif isinstance(value, np.ndarray):
        yield from map(str, value.ravel()[: _MOST_NUMBERS + 1].tolist())
    else:
        yield from re.findall(r"[^][\s,;]+", "?" if isinstance(value, list) else str(value)) or [""]


class Entries:
    """A file's named values. Names are matched without regard to case, dots and underscores."""

    def __init__(self, source: str, found: Mapping[Any, Any]) -> None:
        self.source = source
        self._found = {self.plain(name): (name, value) for name, value in found.items()}

    @staticmethod
    def plain(name: object) -> str:
        return re.sub(r"[\W_]", "", str(name)).lower()

    @classmethod
    def joined(cls, source: str, files: Sequence["Entries"]) -> "Entries":
        return cls(source, dict(entry for file in files for entry in file._found.values()))

    def name(self, pattern: str) -> str | None:
        """Return the first name that this regular expression matches."""
        return next((name for name in self._found if re.fullmatch(pattern, name)), None)

    def text(self, pattern: str) -> str:
        name = self.name(pattern)
        return next(_words(self._found[name][1]), "").lower() if name else ""

    def part(self, name: str) -> "Entries":
        found = self._found.get(name, ("", None))[1]
        if not isinstance(found, Mapping):
            raise InputError(f"{self.source} has no {name}")
        return Entries(f"{self.source}: {name}", found)

    def refusal(self, pattern: str, wanted: str) -> InputError:
        name, value = self._found[self.name(pattern) or ""]
        shown = ", ".join(islice(_words(value), 16))
        return InputError(f"{self.source}: {name} must be {wanted}, not {shown[:200]!r}")

    def numbers(self, pattern: str, *counts: int, what: str = "") -> NDArray[np.float64]:
        """Return an entry's finite numbers, of which there must be one of these counts."""
        if not (name := self.name(pattern)):
            raise InputError(f"{self.source} has no {what or pattern}")
        try:
            words = islice(_words(self._found[name][1]), _MOST_NUMBERS)
            values = np.array([float(word) for word in words])
        except ValueError:
            values = np.array([np.nan])
        if len(values) not in counts or not (abs(values) < 1e15).all():
            wanted = "a number" if counts == (1,) else f"{' or '.join(map(str, counts))} numbers"
            raise self.refusal(pattern, wanted)
        return values


def _assignments(path: Path, text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for line in text.splitlines():
        name, equals, value = (part.strip() for part in line.partition("#")[0].partition("="))
        if equals and found.setdefault(name.lower(), value) != value:
            raise InputError(f"{path} gives {name} twice, as {found[name.lower()]} and as {value}")
    return found


def _parsed(path: Path, content: bytes) -> Any:
    if content.startswith(b"PK"):
        with np.load(io.BytesIO(content)) as archive:
            return dict(archive)
    text = content.decode("utf-8-sig").lstrip()
    if text.startswith("<"):
        from xml.etree import ElementTree  # Importing it would slow every start.

        return {
            node.tag: node.findtext("data") or node.text for node in ElementTree.fromstring(text)
        }
    if text.startswith("{"):
        return json.loads(text)
    if re.search(r"^[ \t]*\w+[ \t]*=", text, re.M):
        return _assignments(path, text)
    import yaml  # Importing it would slow every start.

    # OpenCV's header is not YAML's, and it may leave out the space before a list.
    text = re.sub(r"^%YAML[^\r\n]*", "", text).replace(":[", ": [").expandtabs(1)
    try:
        return next(yaml.load_all(text, yaml.BaseLoader), None)  # This loader builds no objects.
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def read_entries(path: Path) -> Entries:
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise InputError(f"{path} is no calibration: it has over {_MOST_BYTES:,} bytes")
        found = _parsed(path, content)
    except InputError:
        raise
    except UnicodeDecodeError:
        raise InputError(f"cannot read {path}: it is not text in UTF-8") from None
    except Exception as error:  # Each parser has errors of its own.
        raise InputError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from None
    return Entries(str(path), found if isinstance(found, Mapping) else {})
