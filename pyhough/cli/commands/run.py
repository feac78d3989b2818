"""Launch, check and tune your own kernel, or a captured launch."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import realpath
from pathlib import Path
from typing import Any

from pyhough import console
from pyhough.cli import debugging, sources
from pyhough.cli import options as shared
from pyhough.cli.leaving import leave
from pyhough.cli.options import ranged
from pyhough.debug import c_syntax
from pyhough.driver.gpu import gpu_count
from pyhough.errors import UsageError
from pyhough.files.atomic import protecting
from pyhough.files.writing import write_image
from pyhough.pictures.drawing import of_stage
from pyhough.runner import contents, exporting, printing, running, sweeping, words
from pyhough.runner.case_inputs import CaseInputs
from pyhough.runner.plans import CasePlan, Plan, WordsPlan
from pyhough.runner.trial import Outputs, Trial
from pyhough.toolchain.compiler import is_source

_USUAL_REPEAT = 30
_SIZES = "X[,Y[,Z]]"


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_single_gpu(parser)
    sources.add_arguments(parser, "a .cu file, cubin, PTX or fatbin; or a case's folder, alone")
    parser.add_argument(
        "kernel", nargs="?", metavar="KERNEL", help="its name in C++, like 'scale<float>'"
    )
    parser.add_argument(
        "arguments", nargs="*", type=words.argument, metavar="ARG", help=words.FORMS
    )
    each: dict[str, Any] = {"action": "append", "default": []}

    launch = parser.add_argument_group("the launch", "Sizes may be arithmetic on macros and block.")
    add, add_extent = launch.add_argument, launch.add_mutually_exclusive_group().add_argument
    add_extent("--threads", metavar=_SIZES, help="how many in all; this derives the grid")
    add_extent("--grid", metavar=_SIZES)
    add("--block", metavar=_SIZES, help="with --threads: 256, 16,16 or 8,8,4 by default")
    add("--shared", metavar="BYTES", help="dynamic shared memory, like 4*block")
    add("--cluster", metavar=_SIZES, help="the blocks of a cluster")
    add("--cooperative", action="store_true", help="let the whole grid synchronise")
    add("--seed", type=ranged(int, 0), default=0, help="for rand: (default 0)")
    add(
        "--set",
        type=words.variable_to_set,
        metavar="SYMBOL=FILE",
        help="fill a variable; also SYMBOL=f32:1,2",
        **each,
    )
    add(
        "--get",
        type=words.variable_to_get,
        metavar="SYMBOL=FILE:TYPE",
        help="save a variable",
        **each,
    )

    add = parser.add_argument_group("answers").add_argument
    add(
        "--expect",
        type=words.expectation,
        metavar="OUT=FILE",
        help="compare an output; also OUT=FILE.py:FUNCTION",
        **each,
    )
    add("--rtol", type=ranged(float, 0), help="relative tolerance (1e-5 for f32, 0 for integers)")
    add("--atol", type=ranged(float, 0), help="absolute tolerance (rtol times the median value)")
    add(
        "--as",
        dest="as_type",
        type=words.type_name,
        metavar="TYPE",
        help="the type of a case's untyped buffers",
    )
    add("-d", "--dump", choices=["all"], help="save each buffer as KERNEL.argN.png and .npy")

    times = parser.add_argument_group("times")
    add, add_extent = times.add_argument, times.add_mutually_exclusive_group().add_argument
    add("--repeat", type=ranged(int, 1), metavar="N", help="time N launches, each on the same data")
    add("--cold", action="store_true", help="empty the L2 cache before each")
    add(
        "--sweep",
        type=words.sweep,
        metavar="NAME=A,B",
        help="try each value of a macro, or of block (like 32x8)",
        **each,
    )
    add("--against", type=Path, metavar="OTHER", help="compare with another file's kernel")
    add("--against-kernel", metavar="KERNEL", help="the other kernel, if its name differs")
    add_extent("--against-threads", metavar=_SIZES, help="its launch, if that differs")
    add_extent("--against-grid", metavar=_SIZES)
    add("--against-block", metavar=_SIZES)
    add("--against-shared", metavar="BYTES")
    debugging.add_arguments(parser)


def _check_usage(options: Namespace) -> None:
    sizes = (
        options.against_threads,
        options.against_grid,
        options.against_block,
        options.against_shared,
    )
    if any(sizes) and not (options.against or options.against_kernel):
        raise UsageError("a launch for --against needs that, or --against-kernel")
    if options.sweep and (options.dump or (options.against and not options.is_case)):
        raise UsageError("--sweep goes with neither --against nor -d; run one variant with -D")
    if options.is_case:
        if options.kernel or options.set or options.get or options.expect:
            raise UsageError(
                f"{options.file} is a case, which has its own kernel, arguments and answer"
            )
        if options.sweep and options.emit_c:
            raise UsageError("--emit-c takes one variant of a case; run it with -D")
    elif not options.file.exists() and not options.kernel:
        raise UsageError(f"{options.file}: no such case or file")
    elif not options.kernel or not (options.threads or options.grid):
        raise UsageError(f"running {options.file} needs a KERNEL, and --threads or --grid")
    elif options.as_type:
        raise UsageError("--as is for a case; give a file a type as in in:x.npy:f32")


def _check_outputs(options: Namespace, inputs: list[Path]) -> None:
    """Refuse outputs that clash, and give --expect each output as it was spelt."""
    fields = [field for word in options.arguments for field in words.fields_of(word)]
    fields += [word for _, word in options.get]
    targets = [each.target for each in fields if isinstance(each, words.Buffer) and each.target]
    taken = {realpath(path) for path in inputs}
    for target in filter(None, [*targets, options.profile_out]):
        if realpath(target) in taken:
            raise UsageError(f"{target} would overwrite an input or another output")
        taken.add(realpath(target))
    spelt = {realpath(target): target for target in targets}
    for output, *_ in options.expect:
        if realpath(output) not in spelt:
            listed = ", ".join(map(str, targets)) or "none"
            raise UsageError(f"--expect {output}: that is no output; the outputs are {listed}")
    options.expect = [each._replace(output=spelt[realpath(each.output)]) for each in options.expect]


def _save(outputs: Outputs, names: list[str], options: Namespace) -> None:
    for name in [] if options.is_case else names:
        contents.save(Path(name), outputs[name])


def _dump(trial: Trial, outputs: Outputs, options: Namespace) -> None:
    kernel = options.kernel or trial.kernel.demangled.split("<")[0].rpartition("::")[2]
    for name, label in trial.inputs.dumps.items():
        stem, values = (
            f"{c_syntax.identifier(kernel)[:200]}.{label}",
            contents.widened(outputs[name]),
        )
        if values.dtype.kind in "buif" and not options.is_case:  # A case knows no shapes.
            write_image(f"{stem}.png", of_stage(values))
        write_image(f"{stem}.npy", values)


def _run_once(plan: Plan, inputs: list[Path]) -> int:
    options = plan.options

    @contextmanager
    def tools(trial: Trial) -> Iterator[None]:
        without = {"check": False}  # Ours is another.
        if isinstance(trial.inputs, CaseInputs) and options.emit_c:
            exporting.export(trial.kernel, trial.shape, trial.inputs, options.emit_c)
            without["emit_c"] = False
        with debugging.tools(Namespace(**vars(options) | without), inputs):
            yield

    def keep(trial: Trial, outputs: Outputs) -> None:
        _save(outputs, trial.inputs.outputs, options)
        if options.dump:
            _dump(trial, outputs, options)

    facts, found = running.run_once(plan, tools, keep)
    if options.check or found.faults:
        facts |= {"faults": found.faults, "notices": found.notices, "unchecked": found.unchecked}
    if options.json:
        console.show_json(facts)
    elif "outputs" in facts:
        printing.show_run(facts)
    for text in (
        *facts.get("differences", ()),
        *(found.summary() if options.check else found.faults),
    ):
        console.tell_lines(text)
    status = int(bool(facts.get("differences") or found.faults))
    return leave(status) if found.is_stuck else status


def _sweep(plan: Plan, inputs: list[Path]) -> int:
    options = plan.options
    gpu_count()
    with (
        console.diverting_stdout(to_stderr=False),
        debugging.tools(Namespace(**vars(options) | {"check": False}), inputs),
    ):
        result = sweeping.sweep(plan)
    _save(result.best, list(result.best), options)
    for row in result.rows if options.json else ():
        console.show_json(row)
    if result.rows and not options.json:
        printing.show_sweep(result.rows)
    return leave(result.status) if result.is_stuck else result.status


def run(options: Namespace) -> int:
    options.is_case = options.file.is_dir()
    if options.against_kernel and not options.is_case:
        options.against = options.against or options.file
    if options.sweep or options.against or options.cold:
        options.repeat = options.repeat or _USUAL_REPEAT
    _check_usage(options)
    plan = CasePlan(options) if options.is_case else WordsPlan(options)
    if not any(file and is_source(file) for file in (plan.file, options.against)):
        sources.refuse_flags(
            options, [name for name, _ in options.define if plan.uses_in_sizes(name)]
        )
    if isinstance(plan, CasePlan) and plan.case.failure:
        console.tell(f"in {plan.case.program}, this launch {plan.case.failure}")
        # The replay has more memory around its buffers, and so may not fault.
        options.check |= plan.case.failure.startswith("failed") and not options.against
    inputs = [options.file, plan.file, *filter(None, [options.against]), *plan.data_files]
    inputs += options.file.iterdir() if options.is_case else []
    _check_outputs(options, inputs)
    with protecting(inputs):
        return (_sweep if options.sweep else _run_once)(plan, inputs)
