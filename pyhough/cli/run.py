"""Launch a kernel of your own, with arguments from files."""

import math
import statistics
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np

from pyhough import observe
from pyhough.cli import batch, console, debugging, kernel_arguments
from pyhough.cli import options as shared
from pyhough.cli.kernel_arguments import Buffer, Scalar
from pyhough.cli.options import UsageError, listed, ranged
from pyhough.debug import c_syntax
from pyhough.debug.checking import POISON
from pyhough.debug.profiling import give_head_start
from pyhough.driver.array import DeviceArray
from pyhough.driver.device import Device
from pyhough.driver.module import Kernel, Module, dim3
from pyhough.driver.streams import LEGACY, Event
from pyhough.errors import InputError
from pyhough.files.images import read_array
from pyhough.files.pictures import of_stage


def add_arguments(parser: ArgumentParser) -> None:
    add, sizes = parser.add_argument, listed(ranged(int, 1), 3)
    add("file", type=Path, metavar="FILE", help="a cubin, PTX or fatbin")
    add("kernel", metavar="KERNEL")
    add(
        "arguments",
        nargs="*",
        type=kernel_arguments.parse,
        metavar="ARG",
        help=kernel_arguments.FORMS,
    )
    add("--grid", type=sizes, required=True, metavar="X[,Y[,Z]]")
    add("--block", type=sizes, required=True, metavar="X[,Y[,Z]]")
    add("--shared", type=ranged(int, 0), default=0, metavar="BYTES", help="dynamic shared memory")
    add("--repeat", type=ranged(int, 1), metavar="N", help="then time N more launches")
    add("-d", "--dump", choices=["all"], help="save each buffer as KERNEL.argN.png and .npy")
    shared.add_single_gpu(parser)
    debugging.add_arguments(parser)


def _on_device(argument: Buffer, device: Device, fill: int) -> DeviceArray:
    name = (argument.source or argument.target or Path()).stem
    if argument.source:
        return DeviceArray.from_host(read_array(argument.source), device, name=name)
    array = DeviceArray(argument.shape, argument.dtype, device, name=name)
    array.raw().upload(np.full(array.nbytes, fill, np.uint8))
    return array


def _time(kernel: Kernel, values: list[Any], options: Namespace) -> list[float]:
    device, times = kernel.module.device, []
    start, end = Event(device), Event(device)
    with device:
        for _ in range(options.repeat):
            give_head_start(device, LEGACY)
            start.record()
            kernel.enqueue(dim3(options.grid), dim3(options.block), options.shared, values, LEGACY)
            end.record()
            times.append(1e6 * end.seconds_since(start))
    return times


def _launch(options: Namespace) -> dict[str, Any]:
    module = Module(options.file, options.gpu)
    signature = ", ".join(
        f"{argument.type if isinstance(argument, Scalar) else 'void*'} arg{number}"
        for number, argument in enumerate(options.arguments, 1)
    )
    try:
        kernel = module.kernel(options.kernel, signature)
    except InputError as error:
        raise UsageError(str(error)) from None
    values: list[Any] = [
        argument.value
        if isinstance(argument, Scalar)
        else _on_device(argument, module.device, POISON * options.check)
        for argument in options.arguments
    ]
    try:
        kernel(options.grid, options.block, *values, shared=options.shared)
    except InputError as error:
        raise UsageError(str(error)) from None
    module.device.synchronize()

    outputs = []
    for number, (argument, value) in enumerate(zip(options.arguments, values, strict=True), 1):
        if isinstance(argument, Buffer) and (argument.target or options.dump):
            result = value.numpy()
            if argument.target:
                batch.save(argument.target, result)
                outputs.append(str(argument.target))
            if options.dump:
                picture, exact = _dumps(options, number)
                batch.save(picture, of_stage(result))
                batch.save(exact, result)
    report = {
        "file": str(options.file),
        "kernel": kernel.name,
        "device": options.gpu,
        "outputs": outputs,
    }
    if options.repeat:
        with observe.only():
            times = _time(kernel, values, options)
        report |= {
            "repeat": options.repeat,
            "median_us": statistics.median(times),
            "min_us": min(times),
        }
    return report


def _dumps(options: Namespace, number: int) -> list[Path]:
    stem = f"{c_syntax.identifier(options.kernel)[:200]}.arg{number}"
    return [Path(stem + ".png"), Path(stem + ".npy")] if options.dump else []


def run(options: Namespace) -> int:
    buffers = {n: a for n, a in enumerate(options.arguments, 1) if isinstance(a, Buffer)}
    sources = [options.file, *(buffer.source for buffer in buffers.values() if buffer.source)]
    taken = {path.resolve() for path in sources}
    for number, buffer in buffers.items():
        for target in filter(None, (buffer.target, *_dumps(options, number))):
            if target.resolve() in taken:
                raise UsageError(f"{target} would overwrite an input or another output")
            taken.add(target.resolve())
    with debugging.tools(options, sources):
        report = _launch(options)

    if options.json:
        console.show_json(report)
        return 0
    text = (
        f"{options.kernel}: {math.prod(options.grid)} blocks of {math.prod(options.block)} threads"
    )
    if options.repeat:
        text += f", median {report['median_us']:.1f} µs, least {report['min_us']:.1f} µs"
    console.show(text + "".join(f" -> {output}" for output in report["outputs"]))
    return 0
