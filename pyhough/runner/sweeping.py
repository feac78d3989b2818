"""--sweep: every combination of block sizes and macros, checked, timed and ranked."""

import math
import os
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import NamedTuple

from pyhough import console
from pyhough.errors import CheckError, CompileError, CudaError, Error, UsageError
from pyhough.runner import answers, checks, running, timing
from pyhough.runner.answers import Comparison
from pyhough.runner.kernel import Kernel
from pyhough.runner.plans import Plan, Settings
from pyhough.runner.running import Facts
from pyhough.runner.trial import Outputs, Trial

_MOST_VARIANTS = 1000


class Result(NamedTuple):
    rows: list[Facts]
    """A row for each variant, fastest first."""
    best: Outputs
    status: int
    is_stuck: bool = False


def _variants(options: Namespace) -> list[Settings]:
    swept = dict(options.sweep)
    if len(swept) < len(options.sweep):
        raise UsageError("--sweep names something twice; list its values once, with commas")
    if (count := math.prod(map(len, swept.values()))) > _MOST_VARIANTS:
        raise UsageError(f"--sweep gives {count:,} variants, and the limit is {_MOST_VARIANTS:,}")
    return [dict(zip(swept, values, strict=True)) for values in product(*swept.values())]


def _label(settings: Settings) -> str:
    return " ".join(f"{name}={value}" for name, value in settings.items())


def _build_all(plan: Plan, variants: list[Settings]) -> list[Kernel | CompileError]:
    """Build side by side, and once for the variants that differ only in their blocks."""

    def attempt(macros: tuple[tuple[str, str], ...]) -> Kernel | CompileError:
        try:
            return plan.build(dict(macros))
        except CompileError as error:
            return error

    wanted = [tuple(plan.macros(settings).items()) for settings in variants]
    distinct = list(dict.fromkeys(wanted))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = dict(zip(distinct, pool.map(attempt, distinct), strict=True))
    for log in dict.fromkeys(k.module.log for k in built.values() if isinstance(k, Kernel)):
        console.pass_on(log)
    return [built[macros] for macros in wanted]


def _notice_idle_names(plan: Plan, built: list[tuple[Settings, Kernel]]) -> None:
    """Tell of a swept name that changes nothing, as a misspelt macro does."""
    for name in built[0][0] if built else ():
        outcomes = {(_label({**s, name: ""}), k.module.path, plan.shape(s)) for s, k in built}
        rest = {label for label, _, _ in outcomes}
        if len(outcomes) == len(rest) < len(built) and not plan.uses_in_sizes(name):
            console.tell(f"--sweep {name} changes neither the code nor the launch")


class _Sweep:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.options = plan, plan.options
        self.rows: list[Facts] = []
        self.errors: list[Error] = []
        """The errors of the variants that could not be compiled or launched."""
        self.firsts: dict[str, tuple[str, Outputs]] = {}
        """With no right answer: the first variant for each size of buffers, and its outputs."""
        self.disagree = False

    def add_row(self, settings: Settings, **fields: object) -> None:
        row = {"file": str(self.plan.file), "kernel": self.plan.names[0], "settings": settings}
        self.rows.append(row | {"matches": False, "median_us": None, "error": None} | fields)

    def skip(self, settings: Settings, error: Error) -> None:
        self.errors.append(error)
        lines = str(error).splitlines()
        self.add_row(settings, error=next((line for line in lines if "error" in line), lines[0]))

    def _compare(self, settings: Settings, trial: Trial, outputs: Outputs) -> Comparison:
        if found := self.plan.compare(trial, outputs):
            return found
        sizes = repr([each.shape for each in trial.inputs.before.values()])
        name, first = self.firsts.setdefault(sizes, (_label(settings), outputs))
        found = answers.compare(outputs, first, f"that of {name}", self.plan.limits)
        self.disagree |= bool(found.differences)
        return found

    def measure(self, settings: Settings, kernel: Kernel) -> None:
        try:
            trial = self.plan.subject(kernel, settings)
            outputs = running.first_run(trial, guarded=True).outputs
        except UsageError as error:
            self.skip(settings, error)
            return
        except CheckError as error:
            self.add_row(settings, **trial.facts(), differences=[str(error)])
            return
        found, figures = self._compare(settings, trial, outputs), Facts()
        if not found.differences:
            figures, found.differences = running.timed(trial, outputs, self.plan)
        figures = {} if found.differences else figures
        self.add_row(settings, **trial.facts(), **figures, **running.verdict(found))

    def ranked(self) -> list[Facts]:
        for row in self.rows if self.disagree else ():  # The first may be the one that is wrong.
            row["median_us"] = row["min_us"] = None
        return sorted(self.rows, key=lambda row: row["median_us"] or math.inf)

    def winner(self, kernels: dict[str, Kernel]) -> tuple[Outputs, bool]:
        """Return the outputs of the fastest that passes --check, and whether one is stuck."""
        for row in (row for row in self.ranked() if row["median_us"]):
            trial = self.plan.subject(kernels[_label(row["settings"])], row["settings"])
            run = running.first_run(trial, guarded=False)
            if not self.options.check:
                return run.outputs, False
            found = checks.sanitize(trial)
            if not found.faults:
                running.examine(trial, run, self.plan, found)
            row |= {"faults": found.faults, "notices": found.notices, "unchecked": found.unchecked}
            for text in found.summary():
                console.tell_lines(f"{_label(row['settings'])}: {text}")
            if not found.faults:
                return run.outputs, found.is_stuck
            row |= {
                "matches": False,
                "differences": found.faults,
                "median_us": None,
                "min_us": None,
            }
            if found.has_spoiled_gpu:
                return {}, found.is_stuck
        return {}, False

    def tell_of_answers(self) -> None:
        names = [name for name, _ in self.firsts.values()]
        if self.disagree:
            console.tell(
                "the variants disagree, so none is ranked or saved; --expect says which is right"
            )
        elif len(names) > 1:
            console.tell("with no --expect, only variants with buffers of one size were compared")
        elif names:
            console.tell(f"with no --expect, the results were compared with those of {names[0]}")


def sweep(plan: Plan) -> Result:
    """Try every variant. A wrong one makes the status 1, and one that faults ends the sweep."""
    variants, state, built = _variants(plan.options), _Sweep(plan), []
    for settings in variants:
        plan.shape(settings)  # A mistake in the sizes shows before the long build.
    for settings, kernel in zip(variants, _build_all(plan, variants), strict=True):
        if isinstance(kernel, Kernel):
            built.append((settings, kernel))
        else:
            state.skip(settings, kernel)
    _notice_idle_names(plan, built)
    other = plan.baseline()
    baseline = (
        other and other.facts() | timing.measure(other, plan.options.repeat, plan.options.cold)[0]
    )
    for settings, kernel in console.with_progress(built, built.__len__, "variant"):
        try:
            state.measure(settings, kernel)
        except CudaError as error:
            if not error.sticky:
                state.skip(settings, error)
                continue
            cause = str(error).split(";")[0]
            console.tell(f"{_label(settings)}: {cause}; run it alone, with -D and --check")
            return Result(state.ranked(), {}, 1)
    if len(state.errors) == len(variants):
        raise state.errors[0]
    best, is_stuck = state.winner({_label(settings): kernel for settings, kernel in built})
    state.tell_of_answers()
    for row in state.rows:
        if baseline and row["median_us"]:
            row |= {"against": baseline, "speedup": baseline["median_us"] / row["median_us"]}
    is_wrong = any(not row["matches"] and not row["error"] for row in state.rows)
    return Result(state.ranked(), best, int(is_wrong), is_stuck)
