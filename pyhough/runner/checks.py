"""What --check looks for in a user's kernel. It adds launches, and leaves the first as it is."""

import re
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from pyhough.errors import CudaError
from pyhough.runner import answers, sanitizer
from pyhough.runner.answers import Tolerances, first_index
from pyhough.runner.case_inputs import CaseInputs
from pyhough.runner.contents import Array, widened
from pyhough.runner.sanitizer_log import UNWRITTEN_SHARED
from pyhough.runner.trial import Outputs, Trial
from pyhough.toolchain.c_types import is_float
from pyhough.toolchain.compiler import is_source

PATIENCE_SECONDS = 5.0
_MORE_RUNS = 4
_POISONS = 0xFF, 0x7F, 0xFE  # As floats they are NaN, huge and hugely negative.
_LOOKS_FOR = {
    "memcheck": "reads and writes outside a buffer",
    "synccheck": "divergent barriers",
    "racecheck": "races in shared memory",
}
_MEANT = {
    "NaN": r"\bNAN\b|\bnanf?\(|CUDART_NAN|quiet_NaN",
    "infinite": r"INFINITY|_INF\b|_INF_|infinity\(|HUGE_VAL",
}
_UNSTEADY = "results differ between runs, as in a race:"
_POOL_ADVICE = "for PyTorch, capture with PYTORCH_NO_CUDA_MEMORY_CACHING=1"


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """What could not be looked for, each with the cause."""
    slowed: Outputs = field(default_factory=dict)
    """The outputs of the sanitizer's run, in which the threads met in quite another order."""
    unwritten_reads: list[str] = field(default_factory=list)
    """Reads of unwritten shared memory. A kernel may well throw such values away."""
    is_unsafe: bool = False
    """The sanitizer says that a launch might hang or fault."""
    has_spoiled_gpu: bool = False
    is_stuck: bool = False
    """A launch has not ended, and only the end of the process will stop it."""

    def summary(self) -> list[str]:
        lines = [*self.faults, *self.notices, *(f"not checked: {each}" for each in self.unchecked)]
        if not self.faults:
            lines.append(
                "the check is incomplete" if self.unchecked else "the check found no fault"
            )
        return lines


def sanitize(trial: Trial) -> Findings:
    """Run compute-sanitizer. It goes first, since it ends a launch that would hang or fault."""
    tools = [*sanitizer.FATAL]
    if trial.shared_bytes:
        tools += ["racecheck", "initcheck"] if sanitizer.knows_unwritten_shared() else ["racecheck"]
    outcomes, cubin = sanitizer.run(trial, tools), trial.kernel.module.cubin
    for tool in sanitizer.FATAL:
        if outcomes[tool].findings:
            return Findings(outcomes[tool].findings, is_unsafe=True)

    nothing = sanitizer.Outcome([])
    found = Findings(
        outcomes.get("racecheck", nothing).findings, slowed=outcomes["memcheck"].outputs
    )
    found.unwritten_reads = outcomes.pop("initcheck", nothing).findings
    if found.faults and cubin and cubin.has_async_barriers(trial.kernel.name):
        doubt = f"racecheck misjudges asynchronous barriers; it suspects a {found.faults[0]}"
        outcomes["racecheck"], found.faults = sanitizer.Outcome([], doubt), []
    for cause in dict.fromkeys(filter(None, (each.hindrance for each in outcomes.values()))):
        kinds = [_LOOKS_FOR[tool] for tool, each in outcomes.items() if each.hindrance == cause]
        found.unchecked.append(f"{', '.join(kinds)}, since {cause}")
    if isinstance(trial.inputs, CaseInputs) and trial.inputs.in_blocks:
        found.unchecked.append(
            "overruns that stay inside one of the program's allocations, which may hold more than "
            f"{trial.inputs.in_blocks[0]}; {_POOL_ADVICE}"
        )
    return found


def _survived(run: Callable[[], Outputs], seconds: float, found: Findings) -> Outputs | None:
    """Run a launch that may hang or fault, and return None if it does."""
    ended: list[Outputs | Exception] = []

    def attempt() -> None:
        try:
            ended.append(run())
        except Exception as error:
            ended.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(PATIENCE_SECONDS + 3 * seconds)
    found.is_stuck = thread.is_alive()
    if ended and not isinstance(ended[0], Exception):
        return ended[0]
    if ended and not (isinstance(ended[0], CudaError) and ended[0].sticky):
        raise ended[0]  # type: ignore[misc]
    found.has_spoiled_gpu = True
    return None


def _compare_runs(
    trial: Trial, first: Outputs, limits: Tolerances, seconds: float, found: Findings
) -> None:
    """Run again with zeros in shared memory, and then with poisons there."""
    zero = 0 if trial.shared_bytes else None
    base: Outputs | None = None
    rounded: set[str] = set()
    for byte in [zero] * _MORE_RUNS + ([] if zero is None else [*_POISONS]):
        again = _survived(partial(trial.run, shared_byte=byte), seconds, found)
        if again is None:
            cause = "results differ between runs" if byte is None else UNWRITTEN_SHARED
            found.faults.append(
                f"{cause}: a further launch {'hung' if found.is_stuck else 'faulted'}"
            )
            return
        base = base or (first if zero is None else again)
        other = "the run with zeros there" if byte else "an earlier run"
        if differences := answers.between_runs(again, base, other, limits).differences:
            cause = f"{UNWRITTEN_SHARED}: with {byte:#x} in its bytes," if byte else _UNSTEADY
            found.faults += [f"{cause} {text}" for text in differences]
            return
        rounded |= {name for name in base if not answers.same_bytes(base[name], again[name])}
    for other, outputs in ("the later runs", base or {}), ("a slowed-down run", found.slowed):
        if differences := answers.between_runs(first, outputs, other, limits).differences:
            found.faults += [f"{_UNSTEADY} {text}" for text in differences]
            return
    found.notices += [
        f"{name} differs between runs in rounding or in order, as the work of atomics does"
        for name in sorted(rounded)
    ]


def _find_unwritten(trial: Trial, first: Outputs, seconds: float, found: Findings) -> None:
    """Find the elements that are 0 after a start from zeros, and 1 after a start from ones."""
    names = [name for name in trial.inputs.to_be_written if not widened(first[name]).all()]
    if not names:
        return
    if not (from_ones := _survived(partial(trial.run, start=1), seconds, found)):
        found.unchecked.append(
            "unwritten elements, since the kernel needs the zeros that an output starts with; "
            "pass that output as zeros: in place of out:"
        )
        return
    for name in names:
        zeros, ones = widened(first[name]), widened(from_ones[name])
        is_zero = zeros == 0
        if (is_unwritten := is_zero & (ones == 1)).any():
            text = (
                f"{name}: {is_unwritten.sum():,} of {zeros.size:,} elements were never written; "
                f"the first is {first_index(is_unwritten)}"
            )
            if np.array_equal(zeros[~is_zero], ones[~is_zero], equal_nan=True):
                found.faults.append(f"{text}. If they are meant to stay 0, pass it as zeros:")
            else:
                found.notices.append(
                    f"{text}. The kernel adds to the others, as to a histogram's bins"
                )


def _is_finite(values: Array) -> bool:
    if values.dtype.names:
        return all(_is_finite(values[name]) for name in values.dtype.names)
    is_inexact = is_float(values.dtype) or values.dtype.kind == "c"
    return not is_inexact or bool(np.isfinite(widened(values)).all())


def _find_nan(trial: Trial, first: Outputs, expected: Collection[str], found: Findings) -> None:
    """Report new NaN and infinity, unless the answer, the input or the source has them."""
    inputs, path = trial.inputs, trial.kernel.module.source
    for name, values in first.items():
        if _is_finite(values) or values.dtype.names or name in expected:
            continue
        source = path.read_text(errors="replace") if is_source(path) else ""
        is_from_input = not all(map(_is_finite, [*inputs.before.values(), *inputs.constants]))
        before = widened(inputs.before.get(name, np.zeros(())))
        for kind, test in ("NaN", np.isnan), ("infinite", np.isinf):
            if (is_new := test(widened(values)) & ~test(before)).any():
                text = f"{name}: {is_new.sum():,} of {values.size:,} elements are {kind}"
                place = f"the first is {first_index(is_new)}"
                if is_from_input or re.search(_MEANT[kind], source):
                    cause = "the input has" if is_from_input else "the source names"
                    found.notices.append(f"{text}; {place}, and {cause} such values too")
                else:
                    found.faults.append(f"{text}, from finite input; {place}")
    if isinstance(inputs, CaseInputs) and inputs.untyped:
        found.unchecked.append(
            f"NaN in {inputs.untyped[0]}, whose type is unknown; give it with --as"
        )


def examine(
    trial: Trial,
    first: Outputs,
    expected: Collection[str],
    limits: Tolerances,
    seconds: float,
    found: Findings,
) -> None:
    """Add to what `sanitize` found. `seconds` is how long the first run took."""
    if not found.faults:  # A known race would explain any difference.
        _compare_runs(trial, first, limits, seconds, found)
        if found.faults:
            found.faults = found.unwritten_reads + found.faults
        else:
            found.notices += [
                f"{each}; no result changed with it" for each in found.unwritten_reads
            ]
    _find_nan(trial, first, expected, found)
    if not found.has_spoiled_gpu:
        _find_unwritten(trial, first, seconds, found)
