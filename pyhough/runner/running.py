"""One kernel's run: its checks, its first launch, its answer and its times."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from pyhough import console, observe
from pyhough.debug.checking import Check
from pyhough.errors import CheckError, CudaError
from pyhough.runner import answers, checks, sanitizer, timing
from pyhough.runner.answers import Comparison
from pyhough.runner.checks import Findings
from pyhough.runner.plans import Plan
from pyhough.runner.trial import Outputs, Trial

Facts = dict[str, Any]
_GUARD_BYTES = 1 << 20


class FirstRun(NamedTuple):
    outputs: Outputs
    seconds: float


def first_run(trial: Trial, *, guarded: bool, also: list[str] | None = None) -> FirstRun:
    """Launch once. With guard bands, a write beside a buffer raises CheckError."""
    start = time.monotonic()
    with observe.watch(Check(_GUARD_BYTES)) if guarded else nullcontext():
        return FirstRun(trial.run(also=also or []), time.monotonic() - start)


def explain_fault(trial: Trial, error: CudaError | CheckError, is_sanitized: bool) -> list[str]:
    """Say how a launch failed, with the line at fault if the sanitizer can find it."""
    cause = str(error).split("; an earlier launch")[0]
    cause = cause.replace("cuCtxSynchronize", trial.kernel.demangled)
    if is_sanitized or "CUDA_ERROR_ASSERT" in cause:  # An assertion prints its own line.
        return [cause]
    findings, hindrance, _ = sanitizer.run(trial, ["memcheck"])["memcheck"]
    return [
        cause,
        *(findings or ([f"the line was not found, since {hindrance}"] if hindrance else [])),
    ]


def verdict(found: Comparison | None) -> Facts:
    if found is None:
        return {}
    fields = {"matches": not found.differences, "differences": found.differences}
    return fields | {"identical": found.is_identical, "worst_error": found.worst_error}


def timed(trial: Trial, first: Outputs, plan: Plan) -> tuple[Facts, list[str]]:
    """Return the times, and how the last timed launch differs from the first, as in a race."""
    figures, last = timing.measure(trial, plan.options.repeat, plan.options.cold)
    found = answers.between_runs(first, last, "the last timed one", plan.limits)
    return figures, [f"in the first launch, {text}" for text in found.differences]


def examine(trial: Trial, run: FirstRun, plan: Plan, found: Findings) -> None:
    first = {name: run.outputs[name] for name in trial.inputs.outputs}
    expected = [str(each.output) for each in plan.options.expect]
    checks.examine(trial, first, expected, plan.limits, run.seconds, found)


def _against(trial: Trial, other: Trial, outputs: Outputs, plan: Plan, facts: Facts) -> None:
    theirs = other.run()
    facts["against"] = other.facts() | timing.measure(other, facts["repeat"], plan.options.cold)[0]
    if not plan.options.is_case:  # A case has the answer itself.
        name = f"that of {other.kernel.demangled} in {other.kernel.module.source}"
        found = answers.compare(outputs, theirs, name, plan.limits)
        found.differences += facts.get("differences", [])
        facts |= verdict(found)
    speedup = facts["against"]["median_us"] / facts["median_us"]
    facts["speedup"] = speedup if facts["matches"] and math.isfinite(speedup) else None


def run_once(
    plan: Plan,
    tools: Callable[[Trial], AbstractContextManager[object]],
    keep: Callable[[Trial, Outputs], None],
) -> tuple[Facts, Findings]:
    """Run, compare, time and check a kernel.

    `tools` watch the first launch, and `keep` gets its buffers. Only that launch may print.
    """
    options, found = plan.options, Findings()
    trial = plan.subject(plan.build(plan.macros({})), {})
    console.pass_on(trial.kernel.module.log)
    facts = trial.facts()
    if options.check:
        found = checks.sanitize(trial)
    if found.is_unsafe and not options.emit_c:
        return facts, found
    try:
        with console.diverting_stdout(to_stderr=True) if options.json else nullcontext():
            with tools(trial):
                run = first_run(
                    trial, guarded=options.check, also=[*trial.inputs.dumps] if options.dump else []
                )
            keep(trial, run.outputs)
            facts |= verdict(plan.compare(trial, run.outputs))
    except (CudaError, CheckError) as error:
        if isinstance(error, CudaError) and not error.sticky:
            raise
        found.faults += explain_fault(trial, error, options.check)
        return facts, found
    facts["outputs"] = [] if options.is_case else trial.inputs.outputs
    with console.diverting_stdout(to_stderr=False):
        if options.repeat:
            figures, unsteady = timed(trial, run.outputs, plan)
            facts |= figures
            if unsteady and facts.get("matches", options.against):
                facts |= {"matches": False, "differences": unsteady}
        if other := plan.baseline():
            console.pass_on(other.kernel.module.log)
            _against(trial, other, run.outputs, plan, facts)
        if options.check:
            examine(trial, run, plan, found)
    return facts, found
