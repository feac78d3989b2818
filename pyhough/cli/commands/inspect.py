"""List the kernels and variables of a .cu file, cubin or PTX."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from pyhough import console
from pyhough.arrays.device import Device, devices
from pyhough.cases.case import MODULE, read_case
from pyhough.cli import options as shared
from pyhough.cli import sources
from pyhough.driver.requirements import LOWEST_CAPABILITY
from pyhough.errors import InputError, NoGpuError, UsageError
from pyhough.runner.module import Module
from pyhough.runner.plans import recipe_of
from pyhough.toolchain import binaries, compiler, listings
from pyhough.toolchain.binaries import Cubin, KernelFacts
from pyhough.toolchain.names import demangle, find

_ATTRIBUTES = "NUM_REGS", "SHARED_SIZE_BYTES", "LOCAL_SIZE_BYTES", "MAX_THREADS_PER_BLOCK"
_COLUMNS = KernelFacts._fields[1:]


def add_arguments(parser: ArgumentParser) -> None:
    sources.add_arguments(parser, "a .cu file, cubin, PTX or fatbin, or a case's folder")
    parser.add_argument("kernel", nargs="?", metavar="KERNEL", help="show only this one")
    parser.add_argument("--sass", action="store_true", help="show the machine code, by source line")
    parser.add_argument("--arch", metavar="sm_XX", help="compile for this; by default, the GPU's")
    shared.add_single_gpu(parser)


def _compiled(options: Namespace) -> tuple[Path, str]:
    """Return the file of machine code, and the preprocessed source if there is one."""
    if options.file.is_dir():
        case = read_case(options.file)
        options.kernel = options.kernel or case.kernel
        return options.file / MODULE, ""
    if not options.file.is_file():
        raise InputError(f"{options.file}: no such file")
    if not compiler.is_source(options.file):
        return options.file, ""
    architecture = options.arch or (
        Device(options.gpu).architecture if devices() else "sm_{}{}".format(*LOWEST_CAPABILITY)
    )
    recipe = recipe_of(options, dict(options.define))
    cubin, log = compiler.compile_source(options.file, architecture, recipe)
    console.pass_on(log)
    return cubin, compiler.preprocessed(options.file, architecture, recipe)


def _ask_driver(options: Namespace) -> dict[str, KernelFacts]:
    try:
        module = Module(options.file, options.gpu)
    except NoGpuError as error:
        raise InputError(
            f"{options.file} is no cubin, so the driver must read it, and {error}"
        ) from None
    kernels = map(module.kernel, module.kernel_names())
    return {k.name: KernelFacts(k.parameter_sizes, *map(k.attribute, _ATTRIBUTES)) for k in kernels}


def _facts(options: Namespace) -> dict[str, Any]:
    path, source = _compiled(options)
    content = binaries.read(path)
    cubin = content if isinstance(content, Cubin) else None
    if options.sass and not cubin:
        raise UsageError(f"--sass needs source or a cubin, and {options.file} is neither")
    found = cubin.kernels if cubin else _ask_driver(options)
    if options.kernel:
        chosen = find(options.kernel, found, "kernel", options.file).symbol
        found = {chosen: found[chosen]}
    declarations = listings.declarations(source)
    code = listings.machine_code(path, bool(source)) if options.sass else {}
    kernels = []
    for symbol, facts in found.items():
        name = demangle(symbol)
        declared = listings.declared_for(name, len(facts.parameters), declarations)
        kernel = {"name": symbol, "demangled": name.name, "types": name.types, "declared": declared}
        kernels.append(kernel | facts._asdict() | ({"sass": code[symbol]} if code else {}))
    variables = cubin and [
        {"name": symbol, "demangled": demangle(symbol).name, **variable._asdict()}
        for symbol, variable in sorted(cubin.variables.items())
    ]
    return {
        "file": str(options.file),
        "device": options.gpu,
        "architecture": (cubin or Device(options.gpu)).architecture,
        "kernels": kernels,
        "variables": variables,
    }


def run(options: Namespace) -> int:
    if not compiler.is_source(options.file):
        sources.refuse_flags(options)
    facts = _facts(options)
    if options.json:
        console.show_json(facts)
        return 0
    table = [[f"kernel ({facts['architecture']})", *_COLUMNS, "parameter bytes", ""]]
    for kernel in sorted(facts["kernels"], key=lambda kernel: kernel["demangled"]):
        sizes = " ".join(map(str, kernel["parameters"]))
        types = ", ".join(kernel["declared"] or kernel["types"] or ())
        table.append([kernel["demangled"], *(str(kernel[key]) for key in _COLUMNS), sizes, types])
    console.show_table(table, left={0, 5, 6})
    if facts["variables"]:
        rows = [[v["demangled"], f"__{v['space']}__", str(v["size"])] for v in facts["variables"]]
        console.show("")
        console.show_table([["variable", "space", "bytes"], *rows], left={0, 1})
    for kernel in facts["kernels"] if options.sass else ():
        console.show("\n".join(["", f"{kernel['demangled']}:", *kernel["sass"]]))
    return 0
