"""--sweep: every combination of block sizes and macros, checked, timed and ranked."""

import math
import os
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any

from pyhough import console
from pyhough.errors import CheckError, CompileError, CudaError, Error, UsageError
from pyhough.runner import answers, sizes, words
from pyhough.runner.answers import Outputs
from pyhough.runner.kernel import Kernel
from pyhough.runner.trial import Trial, build

_MOST_VARIANTS = 1000
Settings = dict[str, str]
Row = dict[str, Any]


def _variants(options: Namespace) -> list[Settings]:
    swept = dict(options.sweep)
    if len(swept) < len(options.sweep):
        raise UsageError("--sweep names something twice; list its values once, with commas")
    if (count := math.prod(map(len, swept.values()))) > _MOST_VARIANTS:
        raise UsageError(f"--sweep gives {count:,} variants, and the limit is {_MOST_VARIANTS:,}")
    return [dict(zip(swept, values, strict=True)) for values in product(*swept.values())]


def _macros(options: Namespace, settings: Settings) -> Settings:
    return dict(options.define) | {name: v for name, v in settings.items() if name != "block"}


def _label(settings: Settings) -> str:
    return " ".join(f"{name}={value}" for name, value in settings.items())


def _build_all(options: Namespace, variants: list[Settings]) -> list[Kernel | CompileError]:
    """Side by side, and once for the variants that differ only in their blocks."""

    def attempt(macros: tuple[tuple[str, str], ...]) -> Kernel | CompileError:
        try:
            return build(options.file, options.kernel, dict(macros), options)
        except CompileError as error:
            return error

    wanted = [tuple(_macros(options, settings).items()) for settings in variants]
    distinct = list(dict.fromkeys(wanted))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = dict(zip(distinct, pool.map(attempt, distinct), strict=True))
    for log in dict.fromkeys(k.module.log for k in built.values() if isinstance(k, Kernel)):
        console.pass_on(log)
    return [built[macros] for macros in wanted]


def _notice_idle_names(trials: list[tuple[Settings, Trial]]) -> None:
    """A misspelt macro, or one that the source defines itself, changes no variant."""
    for name in trials[0][0] if trials else ():
        others = [({**settings, name: ""}, trial) for settings, trial in trials]
        rest = {_label(settings) for settings, _ in others}
        outcomes = {(_label(s), trial.kernel.module.path, trial.shape) for s, trial in others}
        if len(outcomes) == len(rest) < len(trials):
            console.tell(f"--sweep {name} changes neither the code nor the launch")


class _Sweep:
    def __init__(self, options: Namespace, files: Outputs) -> None:
        self.options, self.files = options, files
        self.rows: list[Row] = []
        self.errors: list[Error] = []
        """Of the variants that could not be compiled or launched."""
        self.first: tuple[str, Outputs] | None = None
        self.best: tuple[float, Outputs] = math.inf, {}

    def add_row(self, settings: Settings, **fields: Any) -> None:
        row = {"file": str(self.options.file), "kernel": self.options.kernel, "settings": settings}
        self.rows.append(row | {"matches": False, "median_us": None, "error": None} | fields)

    def skip(self, settings: Settings, error: Error) -> None:
        self.errors.append(error)
        lines = str(error).splitlines()
        self.add_row(settings, error=next((line for line in lines if "error" in line), lines[0]))

    def measure(self, settings: Settings, trial: Trial) -> None:
        try:
            outputs = trial.run()
        except UsageError as error:
            self.skip(settings, error)
            return
        except CheckError as error:
            self.add_row(settings, **trial.facts(), differences=[str(error)])
            return
        if self.options.expect:
            differences = answers.against_files(outputs, self.files, self.options)
        else:
            name, first = self.first = self.first or (_label(settings), outputs)
            differences = answers.against_run(outputs, first, f"that of {name}", self.options)
        times = {} if differences else trial.time(self.options.repeat)
        self.add_row(
            settings, **trial.facts(), **times, matches=not differences, differences=differences
        )
        if times and times["median_us"] < self.best[0]:
            self.best = times["median_us"], outputs

    def show(self) -> None:
        rows = sorted(self.rows, key=lambda row: row["median_us"] or math.inf)
        if self.options.json:
            for row in rows:
                console.show_json(row)
            return
        table = [[*dict(self.options.sweep), "µs", "registers", "shared", "occupancy", ""]]
        for row in rows:
            time = f"{row['median_us']:.1f}" if row["matches"] else "-"
            facts = (
                ["-"] * 3
                if row["error"]
                else [str(row["registers"]), str(row["shared"]), f"{row['occupancy']:.0%}"]
            )
            remark = row["error"] or "".join(row["differences"][:1]).split("\n")[0]
            table.append([*row["settings"].values(), time, *facts, remark])
        console.show_table(table, left={len(table[0]) - 1})


def sweep(options: Namespace, files: Outputs) -> int:
    """Saves the fastest right variant's outputs. A wrong variant makes the status 1."""
    variants, state, trials = _variants(options), _Sweep(options, files), []
    shapes = [sizes.shape_of(options, _macros(options, v), v.get("block")) for v in variants]
    for settings, shape, built in zip(variants, shapes, _build_all(options, variants), strict=True):
        if isinstance(built, Kernel):
            trials.append((settings, Trial(built, shape, files, options)))
        else:
            state.skip(settings, built)
    _notice_idle_names(trials)
    for settings, trial in console.with_progress(trials, trials.__len__, "variant"):
        try:
            state.measure(settings, trial)
        except CudaError as error:
            if not error.sticky:
                state.skip(settings, error)
                continue
            state.show()
            raise CudaError(f"{_label(settings)}: {error}", error.call, error.result) from None
    if len(state.errors) == len(variants):
        raise state.errors[0]
    state.show()
    if state.first:
        console.tell(f"with no --expect, the results were compared with those of {state.first[0]}")
    for path, values in state.best[1].items():
        words.save(path, values)
    return int(any(not row["matches"] and not row["error"] for row in state.rows))
