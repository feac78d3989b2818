"""Writes the Python launchers, the C headers and docs/kernels.md from cuda/: `make generate`."""

import re
import sys
import textwrap
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

from tools.sources import ROOT, Kernel, Library, Struct, read_library

_NOTICE = "`make generate` writes this file from cuda/."
_C_TYPES = {
    "u16": "uint16_t", "u32": "uint32_t", "u64": "uint64_t", "i32": "int32_t", "i64": "int64_t",
    "float": "float", "double": "double",
}  # fmt: skip
_CODES = {"u16": "H", "u32": "I", "u64": "Q", "i32": "i", "i64": "q", "float": "f", "double": "d"}
_PAGE = f"""\
# The kernels

<!-- {_NOTICE} -->

A launch is written as its grid, then its block. Divisions round up, and "full" is enough blocks \
to fill the GPU. w and h are the image's width and height, n is the number of images in a batch, \
and pitches and strides are in bytes. \
The structs and the constants that start with `k` are in the sources, and in each library's \
[C header](porting.md#headers). Each job's file in [c/](../c) shows how to compute the parameters.

The four classic signatures are stable. The others may change as they are tuned.

In stereo, the plain kernels, whose names end in `Float` or `Half`, are the easiest to read. In \
the 8-bit paths, t lanes share a pixel, where t is the power of two that covers labels / 16, and \
at least 2 on a wide level. A level's stored costs, and each of the classic preset's buffers of \
slots, have 64 x (labels / 16) x (w / 2) x h bytes.
"""


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def _constant(name: str) -> str:
    return _snake(name[1:]).upper()


def _wrapped(parts: list[str], indent: str) -> str:
    """Return a comma list that breaks only between its parts."""
    text = ", ".join(part.replace(" ", "\0") for part in parts)
    lines = textwrap.fill(text, 88, initial_indent=indent, subsequent_indent=indent)
    return lines.replace("\0", " ")


def _notes(kernel: Kernel, indent: str) -> str:
    text = f"Launch: {kernel.launch} Needs: {kernel.needs}"
    return textwrap.fill(text, 88, subsequent_indent=indent)


def _python_type(kind: str) -> str:
    if "*" in kind:
        return "Pointer"
    return "float" if kind in ("float", "double") else "int" if kind in _CODES else kind


def _dtype_name(struct: str) -> str:
    return _snake(struct).upper()


def _by_value(library: Library) -> set[str]:
    return {kind for kernel in library.kernels for kind, _ in kernel.parameters}


def _python_struct(struct: Struct, is_argument: bool) -> str:
    """Write its NumPy type, and for one that kernels take by value, a class to fill in."""
    fields = []
    for kind, name, length in struct.fields:
        element = f'"{_CODES[kind]}"' if kind in _CODES else _dtype_name(kind)
        fields.append(f'("{_snake(name)}", {element}{f", {length}" if length else ""})')
    text = f"{_dtype_name(struct.name)} = struct_type({struct.size}, [\n"
    text += f"{_wrapped(fields, '    ')},\n])\n"
    if is_argument:
        text += f"\n\nclass {struct.name}(NamedTuple):\n"
        text += "".join(f"    {_snake(f.name)}: {_python_type(f.type)}\n" for f in struct.fields)
        text += "\n"
    return text + "\n"


def _python_launcher(kernel: Kernel) -> str:
    keywords, values = [], []
    for kind, name in kernel.parameters:
        keywords.append(f"{_snake(name)}: {_python_type(kind)}")
        is_struct = _python_type(kind) == kind != "float"
        values.append(f"record({_snake(name)}, {_dtype_name(kind)})" if is_struct else _snake(name))
    return f'''
def {_snake(kernel.name)}(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
{_wrapped(keywords, "    ")},
) -> None:
    """{_notes(kernel, "    ")}"""
    run.launch(EXPORTS["{kernel.name}"], grid, block, shared, [
{_wrapped(values, "        ")},
    ])
'''


def _python_export(library: Library, kernel: Kernel) -> str:
    known = _CODES | {struct.name: f"{struct.size}s" for struct in library.structs}
    codes = " ".join("P" if "*" in kind else known[kind] for kind, _ in kernel.parameters)
    names = textwrap.wrap(" ".join(name for _, name in kernel.parameters), 80)
    text = f'    "{kernel.name}": Export(\n        "{library.name}", "{kernel.name}",\n'
    text += "\n".join(f'        "{line}"' for line in " \n".join(names).split("\n"))
    return text + f',\n        "{codes}",{" waits=True," * kernel.waits}\n    ),\n'


def _python_file(title: str, body: str, from_common: Sequence[str] = ()) -> str:
    """Put a docstring, and the imports that it needs, before the body."""
    text = f'"""{title} {_NOTICE}"""\n\n'
    text += "from typing import NamedTuple\n\n" * ("NamedTuple" in body)
    offered = "Export", "Launcher", "Pointer", "Sizes", "record", "struct_type"
    for module, names in (("kernels", offered), ("kernels.common", sorted(from_common))):
        if used := [name for name in names if re.search(rf"\b{name}[(,:)]", body)]:
            text += f"from pyhough.{module} import {', '.join(used)}\n"
    return f"{text}\n{body.rstrip()}\n"


def _python_module(library: Library) -> str:
    own = {name: value for name, value in library.constants.items() if name not in library.common}
    body = "".join(f"{_constant(name)} = {value}\n" for name, value in own.items())
    body += "".join(f"{_dtype_name(name)}_BYTES = {n}\n" for name, n in library.sizes.items())
    body += "\n" * bool(body)
    from_common = []
    for struct in library.structs:
        if struct.is_common:
            from_common += [struct.name] * (struct.name in _by_value(library))
            from_common.append(_dtype_name(struct.name))
        else:
            body += _python_struct(struct, struct.name in _by_value(library))
    exports = "".join(_python_export(library, kernel) for kernel in library.kernels)
    body += f"EXPORTS = {{\n{exports}}}\n\n" + "\n".join(map(_python_launcher, library.kernels))
    return _python_file(f"{library.name}'s constants and launchers.", body, from_common)


def _common_structs(libraries: list[Library]) -> list[Struct]:
    found = {each.name: each for library in libraries for each in library.structs if each.is_common}
    return list(found.values())


def _python_common(libraries: list[Library]) -> str:
    values = {name: library.constants[name] for library in libraries for name in library.common}
    body = "".join(f"{_constant(name)} = {values[name]}\n" for name in sorted(values)) + "\n"
    for struct in _common_structs(libraries):
        body += _python_struct(struct, any(struct.name in _by_value(each) for each in libraries))
    return _python_file("What the libraries share.", body)


def _c_type(kind: str) -> str:
    return _C_TYPES.get(kind, f"Pyhough{kind}")


def _c_struct(struct: Struct) -> str:
    fields = "".join(
        f"    {_c_type(kind)} {name}{f'[{length}]' if length else ''};\n"
        for kind, name, length in struct.fields
    )
    return f"\ntypedef struct {{\n{fields}}} {_c_type(struct.name)};\n"


def _c_common(libraries: list[Library]) -> str:
    return (
        f"/* The structs that the libraries share. {_NOTICE} */\n"
        "#ifndef PYHOUGH_STRUCTS_H\n#define PYHOUGH_STRUCTS_H\n\n#include <stdint.h>\n"
        + "".join(map(_c_struct, _common_structs(libraries)))
        + "\n#endif\n"
    )


def _c_launcher(library: Library, kernel: Kernel) -> str:
    """Write a function that launches it, and the struct and the description that c/ uses."""
    declared = [
        f"/* {kind} */ CUdeviceptr {name}" if "*" in kind else f"{_c_type(kind)} {name}"
        for kind, name in kernel.parameters
    ]
    addresses = [f"&{parameter.name}" for parameter in kernel.parameters]
    fields = textwrap.fill(
        " ".join(each.split("*/ ")[-1].replace(" ", "\0") + ";" for each in declared),
        88, initial_indent="    ", subsequent_indent="    ",
    ).replace("\0", " ")  # fmt: skip
    struct = f"{kernel.name}_arguments"
    offsets = [f"offsetof({struct}, {parameter.name})" for parameter in kernel.parameters]
    return f"""
/* {_notes(kernel, "   ")} */
static inline CUresult launch_{kernel.name}(
    CUfunction function, PyhoughLaunch launch,
{_wrapped(declared, "    ")}) {{
    void* params[] = {{
{_wrapped(addresses, "        ")}}};
    return pyhough_launch(function, launch, params);
}}
typedef struct {{
{fields}
}} {struct};
static const PyhoughKernel {kernel.name}_kernel = {{
    "{library.name}", "{kernel.name}", {int(kernel.waits)}, sizeof({struct}), {len(offsets)}, {{
{_wrapped(offsets, "    ")}}}}};
"""


def _c_header(library: Library) -> str:
    constants = [f"#define {name} {value}\n" for name, value in library.constants.items()]
    constants += [f"#define k{name}Bytes {size}\n" for name, size in library.sizes.items()]
    return (
        f"/* {library.name}.cubin's constants and launchers. {_NOTICE} */\n"
        '#pragma once\n\n#include "launch.h"\n#include "structs.h"\n\n'
        + "".join(constants)
        + "".join(_c_struct(struct) for struct in library.structs if not struct.is_common)
        + "".join(_c_launcher(library, kernel) for kernel in library.kernels)
    )


def _tables(library: Library) -> str:
    text = ""
    folders = list(dict.fromkeys(kernel.folder for kernel in library.kernels))
    for folder in folders:
        text += f"\n## {library.name}{f': {folder}' * (len(folders) > 1)}\n\n"
        text += "| Kernel | Parameters | Launch | Needs |\n|---|---|---|---|\n"
        kernels = [kernel for kernel in library.kernels if kernel.folder == folder]
        first_place = [kernel.launch + kernel.needs for kernel in kernels].index
        kernels.sort(key=lambda kernel: first_place(kernel.launch + kernel.needs))
        for cells, family in groupby(kernels, lambda k: (f"`{k.declaration}`", k.launch, k.needs)):
            names = ", ".join(f"`{kernel.name}`" for kernel in family)
            text += f"| {' | '.join(cell.replace('|', '&#124;') for cell in (names, *cells))} |\n"
    return text


def generated(cuda_include: str) -> dict[str, str]:
    """Return each file's content, by its path from the project's root."""
    with ThreadPoolExecutor() as pool:
        sources = sorted((ROOT / "cuda").glob("lib*.cu"))
        libraries = list(pool.map(lambda source: read_library(source, cuda_include), sources))
    files = {
        "docs/kernels.md": _PAGE + "".join(map(_tables, libraries)),
        "pyhough/include/structs.h": _c_common(libraries),
        "pyhough/kernels/common.py": _python_common(libraries),
    }
    for library in libraries:
        files[f"pyhough/kernels/{library.name}.py"] = _python_module(library)
        files[f"pyhough/include/{library.name}.h"] = _c_header(library)
    return files


if __name__ == "__main__":
    for path, content in generated(cuda_include=sys.argv[1]).items():
        (ROOT / path).write_text(content)
