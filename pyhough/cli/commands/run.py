"""Compile, launch, check and tune a kernel of your own, with arguments from files."""

import math
import shlex
import sys
import time
from argparse import ArgumentParser, Namespace
from os.path import realpath
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pyhough import console
from pyhough.cli import debugging, sources
from pyhough.cli import options as shared
from pyhough.cli.leaving import leave
from pyhough.cli.options import ranged
from pyhough.debug import c_syntax
from pyhough.errors import CheckError, CudaError, UsageError
from pyhough.files.atomic import protecting
from pyhough.files.writing import write_image
from pyhough.pictures.drawing import of_stage
from pyhough.runner import answers, checks, sizes, sweeping, words
from pyhough.runner.answers import Outputs
from pyhough.runner.trial import Trial, build
from pyhough.runner.words import Buffer, Struct

_USUAL_REPEAT = 30


def add_arguments(parser: ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument("kernel", metavar="KERNEL", help="its name in C++, like 'scale<float>'")
    parser.add_argument(
        "arguments", nargs="*", type=words.argument, metavar="ARG", help=words.FORMS
    )
    each: dict[str, Any] = {"action": "append", "default": []}

    launch = parser.add_argument_group("the launch", "Sizes may be arithmetic on macros and block.")
    add = launch.add_argument
    add_extent = launch.add_mutually_exclusive_group(required=True).add_argument
    add_extent("--threads", metavar="X[,Y[,Z]]", help="how many in all; this derives the grid")
    add_extent("--grid", metavar="X[,Y[,Z]]")
    add("--block", metavar="X[,Y[,Z]]", help="with --threads: 256, 16,16 or 8,8,4 by default")
    add("--shared", default="0", metavar="BYTES", help="dynamic shared memory, like 4*block")
    add(
        "--set",
        type=words.setting,
        metavar="SYMBOL=FILE",
        help="fill a variable; also SYMBOL=f32:1,2",
        **each,
    )
    add("--get", type=words.reading, metavar="SYMBOL=FILE:TYPE", help="save a variable", **each)

    add = parser.add_argument_group("answers").add_argument
    add("--expect", type=words.expectation, metavar="OUT=FILE", help="compare an output", **each)
    add("--rtol", type=ranged(float, 0), help="relative tolerance (1e-5 for f32, 0 for integers)")
    add("--atol", type=ranged(float, 0), help="absolute tolerance (rtol times the median value)")
    add("--repeat", type=ranged(int, 1), metavar="N", help="then time N more launches")
    add(
        "--sweep",
        type=words.sweep,
        metavar="NAME=A,B",
        help="try each value of a macro, or of block (like 32x8)",
        **each,
    )
    add("--against", type=Path, metavar="OTHER", help="compare with another file's kernel")
    add("--against-kernel", metavar="KERNEL", help="the other kernel, if its name differs")
    add("-d", "--dump", choices=["all"], help="save each buffer as KERNEL.argN.png and .npy")
    shared.add_single_gpu(parser)
    debugging.add_arguments(parser)


def _dumps(options: Namespace, number: int) -> list[Path]:
    stem = f"{c_syntax.identifier(options.kernel)[:200]}.arg{number}"
    return [Path(stem + ".png"), Path(stem + ".npy")] if options.dump else []


def _data_files(options: Namespace) -> list[Path]:
    named: list[object] = [word.source for word in options.arguments if isinstance(word, Buffer)]
    named += [word.content for word in options.arguments if isinstance(word, Struct)]
    named += [source for _, source in (*options.set, *options.expect)]
    return [path for path in named if isinstance(path, Path)]


def _check_outputs(options: Namespace, inputs: list[Path]) -> None:
    """Also gives --expect each output as it was spelt."""
    numbered = [
        (n, word) for n, word in enumerate(options.arguments, 1) if isinstance(word, Buffer)
    ]
    targets = [word.target for _, word in (*numbered, *options.get) if word.target]
    taken = {realpath(path) for path in inputs}
    dumps = [path for number, _ in numbered for path in _dumps(options, number)]
    for target in filter(None, [*targets, *dumps, options.profile_out]):
        if realpath(target) in taken:
            raise UsageError(f"{target} would overwrite an input or another output")
        taken.add(realpath(target))
    spelt = {realpath(target): target for target in targets}
    for output, _ in options.expect:
        if realpath(output) not in spelt:
            listed = ", ".join(map(str, targets)) or "none"
            raise UsageError(f"--expect {output}: that is no output; the outputs are {listed}")
    options.expect = [(spelt[realpath(output)], file) for output, file in options.expect]


def _trial(file: Path, name: str, files: Outputs, options: Namespace) -> Trial:
    macros = dict(options.define)
    shape = sizes.shape_of(options, macros, None)
    kernel = build(file, name, macros, options)
    console.pass_on(kernel.module.log)
    return Trial(kernel, shape, files, options)


def _first_run(trial: Trial, options: Namespace) -> Outputs:
    dumps: dict[int, NDArray[Any]] = {}
    outputs = trial.run(dumps=dumps if options.dump else None)
    for path, values in outputs.items():
        words.save(path, values)
    for number, values in dumps.items():
        picture, exact = _dumps(options, number)
        if values.dtype.kind in "buif":
            write_image(picture, of_stage(values))
        write_image(exact, values)
    return outputs


def _describe(report: dict[str, Any]) -> str:
    blocks, threads = math.prod(report["grid"]), math.prod(report["block"])
    text = f"{report['demangled']}: {blocks} blocks of {threads} threads"
    if "repeat" in report:
        text += f", median {report['median_us']:.1f} µs, least {report['min_us']:.1f} µs"
    return text


def _show(report: dict[str, Any], options: Namespace) -> None:
    if options.json:
        console.show_json(report)
        return
    console.show(_describe(report) + "".join(f" -> {output}" for output in report["outputs"]))
    if other := report.get("against"):
        console.show(f"against {other['file']}, {_describe(other)}")
        console.show(f"speed-up: {report['speedup']:.2f}")
    if report.get("matches"):
        console.show("the results match")


def _run_once(options: Namespace, files: Outputs, inputs: list[Path]) -> int:
    with debugging.tools(options, inputs):
        trial = _trial(options.file, options.kernel, files, options)
        start = time.monotonic()
        outputs = _first_run(trial, options)
        seconds = time.monotonic() - start
    report: dict[str, Any] = trial.facts() | {"outputs": list(map(str, outputs))}
    differences = answers.against_files(outputs, files, options)
    if options.repeat:
        report |= trial.time(options.repeat)
    if options.against:
        other = _trial(options.against, options.against_kernel or options.kernel, files, options)
        name = f"that of {other.kernel.demangled} in {options.against}"
        differences += answers.against_run(outputs, other.run(), name, options)
        report["against"] = other.facts() | other.time(options.repeat)
        report["speedup"] = report["against"]["median_us"] / report["median_us"]
    if options.expect or options.against:
        report |= {"matches": not differences, "differences": differences}
    found = checks.examine(trial, outputs, options, seconds) if options.check else checks.Findings()
    if options.check:
        report |= {"faults": found.faults, "notices": found.notices}

    _show(report, options)
    for text in (*differences, *found.faults, *found.notices):
        console.tell_lines(text)
    status = int(bool(differences or found.faults))
    return leave(status) if found.is_stuck else status


def _sanitizer_command(typed: list[str]) -> str:
    """Guard bands would hide the overrun from it, and so would the pool without the padding."""
    kept = [word for word in typed if word != "--check" and not word.startswith("--emit-c=")]
    while "--emit-c" in kept:
        at = kept.index("--emit-c")
        del kept[at : at + 2]
    sanitizer = (
        "compute-sanitizer",
        "--padding",
        "1024",
        "--report-api-errors",
        "no",
        "--show-backtrace",
        "device",
    )
    return shlex.join([*sanitizer, sys.executable, "-m", "pyhough", *kept])


def run(options: Namespace) -> int:
    options.against = options.against or (options.file if options.against_kernel else None)
    if options.sweep and (options.against or options.dump):
        raise UsageError("--sweep goes with neither --against nor -d; run one variant with -D")
    if options.sweep or options.against:
        options.repeat = options.repeat or _USUAL_REPEAT
    sources.refuse_without_source(options, options.file, options.against)
    data = _data_files(options)
    inputs = [options.file, *filter(None, [options.against]), *data]
    _check_outputs(options, inputs)
    files = {path: words.load(path) for path in data}
    try:
        with protecting(inputs):
            if not options.sweep:
                return _run_once(options, files, inputs)
            with debugging.tools(options, inputs):
                return sweeping.sweep(options, files)
    except (CudaError, CheckError) as error:
        if isinstance(error, CudaError) and not error.sticky:
            raise
        cause = (
            str(error).split("; an earlier launch")[0].replace("cuCtxSynchronize", options.kernel)
        )
        console.tell(f"{cause}; this finds the line: {_sanitizer_command(options.typed)}")
        return 1
