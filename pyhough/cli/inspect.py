"""List the kernels of any cubin, PTX or fatbin file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pyhough.cli import console
from pyhough.cli import options as shared
from pyhough.driver.module import Module

_ATTRIBUTES = {
    "registers": "NUM_REGS",
    "shared": "SHARED_SIZE_BYTES",
    "local": "LOCAL_SIZE_BYTES",
    "max_block": "MAX_THREADS_PER_BLOCK",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    shared.add_single_gpu(parser)


def run(options: Namespace) -> int:
    module = Module(options.file, options.gpu)
    kernels = [module.kernel(name) for name in module.kernel_names()]
    rows = [
        {key: kernel.attribute(name) for key, name in _ATTRIBUTES.items()} for kernel in kernels
    ]
    if options.json:
        listed = [
            {"name": kernel.name, "parameters": kernel.parameter_sizes, **row}
            for kernel, row in zip(kernels, rows, strict=True)
        ]
        console.show_json({"file": str(options.file), "device": options.gpu, "kernels": listed})
        return 0
    width = max(map(len, ["kernel", *(kernel.name for kernel in kernels)]))
    console.show(
        "kernel".ljust(width) + "".join(f"{key:>11}" for key in _ATTRIBUTES) + "  parameter bytes"
    )
    for kernel, row in zip(kernels, rows, strict=True):
        cells, sizes = (
            "".join(f"{n:11}" for n in row.values()),
            " ".join(map(str, kernel.parameter_sizes)),
        )
        console.show(f"{kernel.name:{width}}{cells}  {sizes}")
    return 0
