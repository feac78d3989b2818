"""Writes the Python launchers, the C headers and docs/kernels.md from cuda/: `make generate`."""

import re
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

from tools.sources import ROOT, Kernel, Library, read_library

_NOTICE = "`make generate` writes this file from cuda/."
_C_TYPES = {
    "u16": "uint16_t", "u32": "uint32_t", "u64": "uint64_t", "i32": "int32_t", "i64": "int64_t",
    "float": "float", "double": "double",
}  # fmt: skip
_PAGE = f"""\
# The kernels

<!-- {_NOTICE} -->

A launch is written as its grid, then its block. Divisions round up, and "full" is enough blocks \
to fill the GPU. w and h are the image's width and height, n is the number of images in a batch, \
and pitches and strides are in bytes. \
The structs and the constants that start with `k` are in the sources, and in each library's \
[C header](porting.md#headers). [Porting](porting.md#parameters) says how to compute the parameters.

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
    """A comma list that breaks only between its parts."""
    text = ", ".join(part.replace(" ", "\0") for part in parts)
    lines = textwrap.fill(text, 88, initial_indent=indent, subsequent_indent=indent)
    return lines.replace("\0", " ")


def _notes(kernel: Kernel, indent: str) -> str:
    text = f"Launch: {kernel.launch} Needs: {kernel.needs}"
    return textwrap.fill(text, 88, subsequent_indent=indent)


def _python_launcher(kernel: Kernel) -> str:
    names = [_snake(parameter.name) for parameter in kernel.parameters]
    kinds = [
        "Pointer" if "*" in kind else "float" if kind in ("float", "double") else "int"
        for kind, _ in kernel.parameters
    ]
    keywords = [f"{name}: {kind}" for name, kind in zip(names, kinds, strict=True)]
    return f'''
def {_snake(kernel.name)}(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
{_wrapped(keywords, "    ")},
) -> None:
    """{_notes(kernel, "    ")}"""
    run.launch(EXPORTS["{kernel.name}"], grid, block, shared, [
{_wrapped(names, "        ")},
    ])
'''


def _python_export(library: Library, kernel: Kernel) -> str:
    lines = _wrapped([" ".join(parameter) for parameter in kernel.parameters], "").splitlines()
    parameters = "\n".join(f'        "{line}"' for line in " \n".join(lines).split("\n"))
    start = f'    "{kernel.name}": Export(\n        "{library.name}", "{kernel.name}",'
    return f"{start}\n{parameters},\n        waits={kernel.waits},\n    ),\n".replace(
        "\n        waits=False,", ""
    )


def _python_module(library: Library) -> str:
    own = {name: value for name, value in library.constants.items() if name not in library.common}
    constants = [f"{_constant(name)} = {value}\n" for name, value in own.items()]
    constants += [f"{_snake(name).upper()}_BYTES = {n}\n" for name, n in library.sizes.items()]
    exports = "".join(_python_export(library, kernel) for kernel in library.kernels)
    return (
        f'"""{library.name}\'s constants and launchers. {_NOTICE}"""\n\n'
        "from pyhough.kernels import Export, Launcher, Pointer, Sizes\n\n"
        + "".join(constants)
        + ("\n" if constants else "")
        + f"EXPORTS = {{\n{exports}}}\n\n"
        + "\n".join(map(_python_launcher, library.kernels))
    )


def _python_common(libraries: list[Library]) -> str:
    values = {name: library.constants[name] for library in libraries for name in library.common}
    lines = [f"{_constant(name)} = {values[name]}\n" for name in sorted(values)]
    return f'"""The constants that the libraries share. {_NOTICE}"""\n\n' + "".join(lines)


def _c_launcher(kernel: Kernel) -> str:
    declared = [
        f"/* {kind} */ CUdeviceptr {name}" if "*" in kind else f"{_C_TYPES[kind]} {name}"
        for kind, name in kernel.parameters
    ]
    addresses = [f"&{parameter.name}" for parameter in kernel.parameters]
    return f"""
/* {_notes(kernel, "   ")} */
static inline CUresult launch_{kernel.name}(
    CUfunction function, PyhoughLaunch launch,
{_wrapped(declared, "    ")}) {{
    void* params[] = {{
{_wrapped(addresses, "        ")}}};
    return pyhough_launch(function, launch, params);
}}
"""


def _c_header(library: Library) -> str:
    constants = [f"#define {name} {value}\n" for name, value in library.constants.items()]
    constants += [f"#define k{name}Bytes {size}\n" for name, size in library.sizes.items()]
    return (
        f"/* {library.name}.cubin's constants and launchers. {_NOTICE} */\n"
        '#pragma once\n\n#include "launch.h"\n\n'
        + "".join(constants)
        + "".join(map(_c_launcher, library.kernels))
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
    """Each file's content, by its path from the project's root."""
    with ThreadPoolExecutor() as pool:
        sources = sorted((ROOT / "cuda").glob("lib*.cu"))
        libraries = list(pool.map(lambda source: read_library(source, cuda_include), sources))
    files = {
        "docs/kernels.md": _PAGE + "".join(map(_tables, libraries)),
        "pyhough/kernels/common.py": _python_common(libraries),
    }
    for library in libraries:
        files[f"pyhough/kernels/{library.name}.py"] = _python_module(library)
        files[f"pyhough/include/{library.name}.h"] = _c_header(library)
    return files


if __name__ == "__main__":
    for path, content in generated(cuda_include=sys.argv[1]).items():
        (ROOT / path).write_text(content)
