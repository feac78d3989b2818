"""A case on disk: case.json, module.cubin and memory.bin. docs/cases.md describes the format.

A case may come from a stranger. So it names no file, and each of its values is checked here.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pyhough.driver.launch import LaunchShape
from pyhough.errors import InputError
from pyhough.toolchain import binaries

FORMAT = 1
DESCRIPTION, MODULE, MEMORY = "case.json", "module.cubin", "memory.bin"
PAGE_BYTES = 1 << 16
ZERO_PAGE = -1
LARGEST_MEMORY = 8 << 30
_LARGEST_DESCRIPTION, _LARGEST_MODULE = 64 << 20, 1 << 30
_ADDRESS_END = 1 << 57
Bytes = NDArray[np.uint8]


@dataclass
class Region:
    """One allocation or variable. Each page is an offset in memory.bin, or ZERO_PAGE."""

    address: int
    size: int
    variable: str | None
    before: list[int]
    after: list[int] | None = None

    @property
    def end(self) -> int:
        return self.address + self.size


@dataclass
class Case:
    folder: Path
    program: str
    kernel: str
    shape: LaunchShape
    parameters: list[bytes]
    carveout: int
    """The percentage of the L1 cache that is to be shared memory, or -1 for no preference."""
    stack: int
    regions: list[Region]
    failure: str | None = None
    """How the launch failed in the program. The regions then have no `after`."""

    def content(self, region: Region, pages: list[int]) -> Bytes:
        content = np.zeros(region.size, np.uint8)
        with (self.folder / MEMORY).open("rb") as memory:
            for page, offset in zip(_pages_of(content), pages, strict=True):
                if offset != ZERO_PAGE:
                    memory.seek(offset)
                    memory.readinto(page.data)
        return content


def _pages_of(content: Bytes) -> Iterator[Bytes]:
    return (content[start : start + PAGE_BYTES] for start in range(0, len(content), PAGE_BYTES))


class PageWriter:
    """Writes memory.bin, with each distinct page once."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._offsets: dict[bytes, int] = {}

    def _offset(self, page: Bytes) -> int:
        if not page.any():
            return ZERO_PAGE
        digest = hashlib.sha256(page.data).digest()
        if digest not in self._offsets:
            self._offsets[digest] = self._file.tell()
            self._file.write(page.data)
        return self._offsets[digest]

    def add(self, content: Bytes) -> list[int]:
        return list(map(self._offset, _pages_of(content)))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_description(case: Case) -> None:
    """Complete a folder that has the module and the memory."""
    description = {"format": FORMAT, "program": case.program, "kernel": case.kernel}
    description |= case.shape._asdict() | {
        "carveout": case.carveout,
        "stack": case.stack,
        "failure": case.failure,
        "parameters": [parameter.hex() for parameter in case.parameters],
        "sha256": {name: _checksum(case.folder / name) for name in (MODULE, MEMORY)},
        "regions": list(map(asdict, case.regions)),
    }
    lines = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in description.items()]
    (case.folder / DESCRIPTION).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def _integer(value: Any, least: int, most: int, what: str) -> int:
    if type(value) is not int or not least <= value <= most:
        raise ValueError(f"{what} is not an integer from {least:,} to {most:,}")
    return value


def _text(value: Any, pattern: str, what: str) -> str:
    if not (isinstance(value, str) and re.fullmatch(pattern, value, re.ASCII)):
        raise ValueError(f"{what} is not well formed")
    return value


def _symbol(value: Any, what: str) -> str:
    return _text(value, r"[\w$.]+", what)


def _words(value: Any, what: str) -> str:
    return _text(value, r"[ -~]*", what)


def _sizes(value: Any, what: str) -> tuple[int, int, int]:
    x, y, z = (_integer(size, 1, 2**31 - 1, what) for size in value)
    return x, y, z


def _pages(offsets: Iterable[Any], size: int, stored: int) -> list[int]:
    lengths = (min(PAGE_BYTES, size - start) for start in range(0, size, PAGE_BYTES))
    return [
        _integer(offset, ZERO_PAGE, max(stored - length, ZERO_PAGE), "a page's offset")
        for offset, length in zip(offsets, lengths, strict=True)
    ]


def _regions(described: list[Any], stored: int, has_after: bool) -> list[Region]:
    regions: list[Region] = []
    room = LARGEST_MEMORY
    for each in described:
        lowest = regions[-1].end if regions else 1
        address = _integer(each["address"], lowest, _ADDRESS_END, "a region's address")
        size = _integer(each["size"], 1, room, "a region's size")
        variable = each["variable"] and _symbol(each["variable"], "a variable's name")
        after = _pages(each["after"], size, stored) if has_after else None
        regions.append(Region(address, size, variable, _pages(each["before"], size, stored), after))
        room -= size
    return regions


def _checked_size(path: Path, most: int) -> int:
    if path.is_symlink() or not path.is_file():
        raise ValueError(
            f"{path.name} is {'no plain file' if os.path.lexists(path) else 'missing'}"
        )
    return _integer(path.stat().st_size, 0, most, f"the size of {path.name}")


def _read(folder: Path) -> Case:
    _checked_size(folder / DESCRIPTION, _LARGEST_DESCRIPTION)
    found = json.loads((folder / DESCRIPTION).read_bytes())
    if (version := _integer(found["format"], 1, 2**31, "its format")) > FORMAT:
        raise InputError(
            f"{folder} is a case of format {version}, and this pyhough reads up to {FORMAT}; "
            "install a newer one"
        )
    _checked_size(folder / MODULE, _LARGEST_MODULE)
    stored = _checked_size(folder / MEMORY, 2 * LARGEST_MEMORY)
    for name in MODULE, MEMORY:
        if _checksum(folder / name) != found["sha256"][name]:
            raise ValueError(f"{name} does not have its checksum")
    shape = LaunchShape(
        _sizes(found["grid"], "the grid"),
        _sizes(found["block"], "the block"),
        _integer(found["shared"], 0, 2**31, "the shared memory"),
        found["cooperative"] is True,
        None if found["cluster"] is None else _sizes(found["cluster"], "the cluster"),
    )
    failure = None if found["failure"] is None else _words(found["failure"], "the failure")
    case = Case(
        folder,
        _words(found["program"], "the program's name"),
        _symbol(found["kernel"], "the kernel's name"),
        shape,
        [bytes.fromhex(parameter) for parameter in found["parameters"]],
        _integer(found["carveout"], -1, 100, "the carveout"),
        _integer(found["stack"], 0, 1 << 19, "the stack"),
        _regions(found["regions"], stored, failure is None),
        failure,
    )
    cubin = binaries.read(folder / MODULE)
    kernel = cubin.kernels.get(case.kernel) if isinstance(cubin, binaries.Cubin) else None
    if not kernel or kernel.parameters != list(map(len, case.parameters)):
        raise ValueError(f"{MODULE} has no kernel of that name and those parameters")
    return case


def read_case(folder: Path) -> Case:
    if not os.path.lexists(folder / DESCRIPTION):
        raise InputError(f"{folder} is a folder, and no case: it has no {DESCRIPTION}")
    try:
        return _read(folder)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the case {folder} is damaged: {DESCRIPTION} lacks {error}") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"the case {folder} is damaged: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
