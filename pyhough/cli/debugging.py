"""The debugging flags."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os.path import realpath
from pathlib import Path

from pyhough import debug
from pyhough.driver.gpu import gpu_count
from pyhough.errors import CheckError, UsageError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("debugging").add_argument
    add("--trace", action="store_true", help="print each driver call as C")
    add("--profile", action="store_true", help="print the time of each kernel and copy")
    add("--profile-out", type=Path, metavar="FILE", help="also write a trace for Perfetto")
    add("--profile-replay", action="store_true", help="time each job's graph as a whole")
    add("--check", action="store_true", help="look for faults, overruns, wrong values and leaks")
    add("--emit-c", type=Path, metavar="DIR", help="write this run as a C program")
    add("--cubin-dir", type=Path, metavar="DIR", help="load your own build of the kernels")


def _profiling(options: Namespace) -> bool:
    return any((options.profile, options.profile_out, options.profile_replay))


def observing(options: Namespace) -> bool:
    """Say whether a tool watches the run, which must then stay on this thread."""
    return any((options.trace, _profiling(options), options.check, options.emit_c))


@contextmanager
def tools(options: Namespace, inputs: list[Path]) -> Iterator[None]:
    needs_gpu = observing(options) or options.cubin_dir
    if needs_gpu and getattr(options, "cpu", False):
        raise UsageError("the debugging flags watch a GPU, so they cannot go with --cpu")
    if out := options.profile_out:
        if not out.parent.is_dir():
            raise UsageError(f"--profile-out {out}: there is no folder {out.parent}")
        if realpath(out) in map(realpath, inputs):
            raise UsageError(f"--profile-out {out} would overwrite an input")
    checker = None
    with ExitStack() as stack:
        if options.trace:
            stack.enter_context(debug.trace())
        if needs_gpu:
            gpu_count()
        if options.cubin_dir:
            stack.enter_context(debug.cubins(options.cubin_dir))
        if options.emit_c:
            stack.enter_context(debug.emit_c(options.emit_c))
        if _profiling(options):
            stack.enter_context(
                debug.profile(out=options.profile_out, replay=options.profile_replay)
            )
        if options.check:
            checker = stack.enter_context(debug.check())
        yield
    if checker and checker.leaks:
        raise CheckError(f"leaked {', '.join(checker.leaks)}")
