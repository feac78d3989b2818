"""Lift one launch out of an unchanged program, for `pyhough run`."""

from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from pathlib import Path

from pyhough import console
from pyhough.cases.program import Directive, HeldLaunch, Process
from pyhough.cases.watching import Watch
from pyhough.cli.options import ranged
from pyhough.driver.launch import LaunchShape
from pyhough.engine.grids import in_words
from pyhough.errors import UsageError
from pyhough.runner.capturing import Hunt
from pyhough.runner.printing import short
from pyhough.toolchain.names import demangle

_MOST_SHAPES = 5


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s (--list | -k NAME [--nth N] -o CASE) -- PROGRAM [ARG ...]"
    add, add_one = (
        parser.add_argument,
        parser.add_mutually_exclusive_group(required=True).add_argument,
    )
    add_one(
        "--list", action="store_true", help="show each kernel, with its count and launch shapes"
    )
    add_one("-k", "--kernel", metavar="NAME", help="the kernel's name, or any part of it")
    add("--nth", type=ranged(int, 1), default=1, metavar="N", help="which of its launches, from 1")
    add(
        "-o",
        "--output",
        type=Path,
        metavar="CASE",
        help="a new folder; it will hold the program's data",
    )
    add("program", nargs="+", metavar="PROGRAM", help="the command, after --")


def _shape_in_words(shape: LaunchShape, is_in_graph: bool) -> str:
    parts = [f"grid {in_words(shape.grid)}", f"block {in_words(shape.block)}"]
    parts += [f"shared {shape.shared}"] if shape.shared else []
    parts += [f"cluster {in_words(shape.cluster)}"] if shape.cluster else []
    return ", ".join(parts + ["cooperative"] * shape.cooperative + ["in a graph"] * is_in_graph)


def _list(program: list[str]) -> int:
    kernels: defaultdict[str, Counter[tuple[LaunchShape, bool]]] = defaultdict(Counter)

    def count(_process: Process, launch: HeldLaunch) -> Directive:
        kernels[launch.kernel][launch.shape, launch.is_in_graph] += 1
        return Directive.PROCEED

    watch = Watch(count)
    status = watch.run(program)
    for symbol, shapes in kernels.items():
        console.show(f"{shapes.total():7,}  {demangle(symbol).name}")
        for shape, launches in shapes.most_common(_MOST_SHAPES):
            console.show(f"{'':9}  {launches:,} of {_shape_in_words(*shape)}")
        if len(shapes) > _MOST_SHAPES:
            console.show(f"{'':9}  and {len(shapes) - _MOST_SHAPES:,} other shapes")
    for text in watch.blind_spots() + ([] if kernels else [f"{program[0]} launched no kernel"]):
        console.tell(text)
    return status


def _capture(program: list[str], options: Namespace) -> int:
    if not options.output:
        raise UsageError("-k needs -o CASE, a new folder")
    with Hunt(options.kernel, options.nth, options.output, Path(program[0]).name) as hunt:
        watch = Watch(hunt.decide)
        status = watch.run(program)
        hunt.finish()
    names = [short(demangle(symbol).name) for symbol in hunt.matching or hunt.others]
    listed = "".join(f"\n  {name}" for name in list(dict.fromkeys(names))[:20])
    if hunt.taken:
        if len(hunt.matching) > 1:
            console.tell_lines(
                f"{options.kernel!r} is part of several names, which --nth counts together:{listed}"
            )
        return status
    for text in watch.blind_spots():
        console.tell(text)
    if hunt.matching:
        console.tell_lines(f"there is no launch {options.nth}, but {hunt.count} of:{listed}")
    elif hunt.others:
        console.tell_lines(
            f"no kernel's name has {options.kernel!r}; {program[0]} launched:{listed}"
        )
    elif not watch.problems:
        console.tell(f"{program[0]} launched no kernel")
    return status or int(not watch.problems)


def run(options: Namespace) -> int:
    typed = options.typed
    program = typed[typed.index("--") + 1 :] if "--" in typed else options.program
    if not program or options.program[0] != program[0]:
        raise UsageError("give the whole of the program's command after --")
    return _list(program) if options.list else _capture(program, options)
