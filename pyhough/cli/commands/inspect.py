"""List the kernels and variables of a .cu file, cubin, PTX or fatbin."""

from argparse import ArgumentParser, Namespace
from typing import Any

from pyhough import console
from pyhough.arrays.device import Device, devices
from pyhough.cli import options as shared
from pyhough.cli import sources
from pyhough.driver.requirements import LOWEST_CAPABILITY
from pyhough.errors import InputError, NoGpuError
from pyhough.runner.module import Module
from pyhough.runner.trial import recipe_of
from pyhough.toolchain import binaries, compiler
from pyhough.toolchain.binaries import Cubin, KernelFacts
from pyhough.toolchain.names import demangle

_ATTRIBUTES = "NUM_REGS", "SHARED_SIZE_BYTES", "LOCAL_SIZE_BYTES", "MAX_THREADS_PER_BLOCK"
_COLUMNS = KernelFacts._fields[1:]


def add_arguments(parser: ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument("--arch", metavar="sm_XX", help="compile for this; by default, the GPU's")
    shared.add_single_gpu(parser)


def _compiled(options: Namespace) -> Cubin | str:
    if not options.file.is_file():
        raise InputError(f"{options.file}: no such file")
    if not compiler.is_source(options.file):
        return binaries.read(options.file)
    architecture = options.arch or (
        Device(options.gpu).architecture if devices() else "sm_{}{}".format(*LOWEST_CAPABILITY)
    )
    recipe = recipe_of(options, dict(options.define))
    cubin, log = compiler.compile_source(options.file, architecture, recipe)
    console.pass_on(log)
    return binaries.read(cubin)


def _ask_driver(options: Namespace) -> dict[str, KernelFacts]:
    try:
        module = Module(options.file, options.gpu)
    except NoGpuError as error:
        raise InputError(
            f"{options.file} is no cubin, so the driver must read it, and {error}"
        ) from None
    kernels = map(module.kernel, module.kernel_names())
    return {k.name: KernelFacts(k.parameter_sizes, *map(k.attribute, _ATTRIBUTES)) for k in kernels}


def _report(options: Namespace) -> dict[str, Any]:
    content = _compiled(options)
    cubin = content if isinstance(content, Cubin) else None
    kernels = [
        {"name": symbol, "demangled": demangle(symbol).name, "types": demangle(symbol).types}
        | facts._asdict()
        for symbol, facts in (cubin.kernels if cubin else _ask_driver(options)).items()
    ]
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
    sources.refuse_without_source(options, options.file)
    report = _report(options)
    if options.json:
        console.show_json(report)
        return 0
    table = [[f"kernel ({report['architecture']})", *_COLUMNS, "parameter bytes", ""]]
    for kernel in sorted(report["kernels"], key=lambda kernel: kernel["demangled"]):
        sizes = " ".join(map(str, kernel["parameters"]))
        types = ", ".join(kernel["types"] or ())
        table.append([kernel["demangled"], *(str(kernel[key]) for key in _COLUMNS), sizes, types])
    console.show_table(table, left={0, 5, 6})
    if report["variables"]:
        rows = [[v["demangled"], f"__{v['space']}__", str(v["size"])] for v in report["variables"]]
        console.show("")
        console.show_table([["variable", "space", "bytes"], *rows], left={0, 1})
    return 0
