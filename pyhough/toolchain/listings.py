"""What `inspect` shows beyond a cubin's tables: declared parameters, and machine code."""

import linecache
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from pyhough.errors import InputError
from pyhough.toolchain.c_types import dtype_of
from pyhough.toolchain.names import Name, split_outside_brackets
from pyhough.toolchain.nvidia import find_tool

_PARENTHESES = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_ATTRIBUTE = rf"__attribute__\s*{_PARENTHESES}"


def declarations(preprocessed: str) -> dict[str, list[list[str]]]:
    """Return the parameters of each kernel that is defined, for each of its overloads."""
    text = re.sub(r"^#.*", "", preprocessed, flags=re.MULTILINE)
    found = defaultdict(list)
    for rest in re.split(r"__attribute__\(\(global\)\)", text)[1:]:
        head = re.sub(_ATTRIBUTE, " ", re.split(r"[{;]", rest, maxsplit=1)[0])
        match = re.search(rf"(\w+)\s*(?:<.*>)?\s*({_PARENTHESES})\s*$", head, re.DOTALL)
        if match and re.search(r"[{;]", rest + ";")[0] == "{":  # type: ignore[index]
            inside = " ".join(match[2][1:-1].split())
            parts = [] if inside in ("", "void") else split_outside_brackets(inside, ",")
            found[match[1]].append([part.partition("=")[0].strip() for part in parts])
    return found


def declared_for(name: Name, count: int, known: dict[str, list[list[str]]]) -> list[str] | None:
    """Pick a kernel's own declaration, or return None if its types do not tell which it is."""

    def fits(declared: str, compiled: str) -> bool:
        given = dtype_of(re.sub(r"\*|\w+$", " ", declared))
        is_alike = given is None or given == dtype_of(compiled.replace("*", " "))
        return is_alike and ("*" not in declared or "*" in compiled)

    overloads = known.get(name.name.split("<")[0].rpartition("::")[2], [])
    found = [each for each in overloads if len(each) == count]
    if len(found) > 1 and name.types:
        found = [each for each in found if all(map(fits, each, name.types))]
    return found[0] if found and all(each == found[0] for each in found) else None


def machine_code(cubin: Path, shows_source: bool) -> dict[str, list[str]]:
    """Return each function's instructions, under the source lines that they come from."""
    command = [find_tool("nvdisasm"), "--print-code", "--print-line-info", str(cubin.absolute())]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(f"nvdisasm cannot read {cubin}: {done.stderr.strip()}")
    functions: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in done.stdout.splitlines():
        if match := re.match(r"\s*\.section\s+\.text\.([^,\s]+)", line):
            lines = functions[match[1]] = []
        elif match := re.match(r'\s*//## File "(.*?)", line (\d+)', line):
            source = linecache.getline(match[1], int(match[2])).strip() if shows_source else ""
            lines.append(f"{Path(match[1]).name}:{match[2]}  {source}".rstrip())
        elif match := re.match(r"\s*/\*([0-9a-f]+)\*/\s+(.*?)\s*;", line):
            lines += [] if match[2] == "NOP" else [f"    {match[1]}  {' '.join(match[2].split())}"]
        elif line.startswith(".L"):
            lines.append(f"  {line}")
    return functions
