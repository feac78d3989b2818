"""Running a trial under compute-sanitizer, in child processes."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from pyhough import console
from pyhough.cases.placing import Place, ambiguous_pointers
from pyhough.errors import InputError
from pyhough.runner import alone, answers, sanitizer_log
from pyhough.runner.case_inputs import CaseInputs
from pyhough.runner.trial import Outputs, Trial
from pyhough.toolchain.nvidia import find_tool

PATIENCE_SECONDS = 120
FATAL = "synccheck", "memcheck"
_SIDE_BY_SIDE_BYTES = 256 << 20
_MOST_AMBIGUOUS = 3
_FLAGS = {
    "memcheck": ["--report-api-errors", "no"],
    "initcheck": ["--initcheck-address-space", "shared"],
}


class Outcome(NamedTuple):
    findings: list[str]
    hindrance: str | None = None
    """Why the tool could not see the launch to its end."""
    outputs: Outputs = {}  # noqa: RUF012
    """The outputs, if the launch was clean."""


class _Child(NamedTuple):
    process: subprocess.Popen[bytes]
    folder: Path
    deadline: float


@contextmanager
def _started(trial: Trial, prefix: list[str], ends: Collection[Place] | None) -> Iterator[_Child]:
    kernel = trial.kernel
    described = (
        kernel.module.path,
        kernel.name,
        kernel.device.index,
        trial.shape,
        trial.inputs,
        ends,
    )
    # With -P, no Python file of the current folder is imported. That may be a stranger's case.
    command = [*prefix, sys.executable, "-P", "-m", alone.__name__]
    package = str(Path(alone.__file__).parents[2])
    added = {"PYTHONPATH": os.pathsep.join(filter(None, [os.getenv("PYTHONPATH"), package]))}
    added["CUDA_DEVICE_MAX_CONNECTIONS"] = "1"  # One stream needs no more, and it starts sooner.
    with (
        tempfile.TemporaryDirectory(prefix="pyhough-") as name,
        Path(name, "log").open("wb") as log,
    ):
        Path(name, alone.TRIAL).write_bytes(pickle.dumps(described))
        process = subprocess.Popen(
            [*command, name], env=os.environ | added, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=log, stderr=log,
        )  # fmt: skip
        try:
            yield _Child(process, Path(name), time.monotonic() + PATIENCE_SECONDS)
        finally:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def _outcome(child: _Child, trial: Trial, is_sanitized: bool = True) -> Outcome:
    with suppress(subprocess.TimeoutExpired):
        child.process.wait(max(0, child.deadline - time.monotonic()))
    log, result = (child.folder / "log").read_text(errors="replace"), child.folder / alone.RESULT
    extents, changed, error = {}, {}, f"it ended with status {child.process.returncode}"
    if child.process.returncode is None:
        error = f"it had not ended after {PATIENCE_SECONDS} s; try a smaller input"
        console.tell("a run under the sanitizer was stopped: the kernel is slow there, or hangs")
    elif result.is_file():
        extents, changed, error = pickle.loads(result.read_bytes())
    if findings := sanitizer_log.findings(log, extents, trial.inputs.before):
        return Outcome(findings)
    if hindrance := sanitizer_log.complaint(log, error) if is_sanitized else error:
        return Outcome([], hindrance)
    outputs = {**trial.inputs.before, **changed}
    return Outcome([], None, {name: outputs[name] for name in trial.inputs.outputs})


def _matches(outcome: Outcome, inputs: CaseInputs) -> bool:
    outputs = outcome.outputs
    return bool(outputs) and not answers.between_runs(outputs, inputs.recorded, "").differences


def _sanitizing(trial: Trial, tool: str, ends: Collection[Place] = ()) -> Any:
    prefix = [find_tool("compute-sanitizer"), "--tool", tool, *_FLAGS.get(tool, ())]
    if tool == "memcheck":  # With no padding, an overrun would land in the next buffer.
        padding = min(16 << 20, (1 << 30) // (1 + len(trial.inputs.before)))
        prefix += ["--padding", str(padding // 256 * 256)]
    prefix += ["--show-backtrace", "device", "--print-limit", "5000"]
    needs_bounds = tool == "memcheck" and isinstance(trial.inputs, CaseInputs)
    return _started(trial, prefix, ends if needs_bounds else None)


def _with_ends(trial: Trial, first: Outcome) -> Outcome:
    """Try memcheck again with other readings of the pointers at which two allocations meet.

    Each was taken for the second one's start. If the kernel is clean and right with some of them as
    ends, then that is what they are.
    """
    inputs = trial.inputs
    if not isinstance(inputs, CaseInputs):
        return first
    if not (places := ambiguous_pointers(inputs.case)) or _matches(first, inputs):
        return first
    places = places[:_MOST_AMBIGUOUS] if inputs.recorded and not first.hindrance else []
    for ends in (each for count in range(len(places)) for each in combinations(places, count + 1)):
        with _sanitizing(trial, "memcheck", ends) as child:
            if _matches(outcome := _outcome(child, trial), inputs):
                return outcome
    return first._replace(outputs={})


def knows_unwritten_shared() -> bool:
    """Say whether the sanitizer finds reads of unwritten shared memory, as from CUDA 13.1."""
    try:
        usage = subprocess.run([find_tool("compute-sanitizer"), "--help"], capture_output=True)
    except (InputError, OSError):
        return False
    return _FLAGS["initcheck"][0].encode() in usage.stdout


def _each_outcome(trial: Trial, tools: list[str]) -> Generator[tuple[str, Outcome], None, None]:
    is_small = sum(each.nbytes for each in trial.inputs.before.values()) < _SIDE_BY_SIDE_BYTES
    for group in [tools] if is_small else [[tool] for tool in tools]:
        with ExitStack() as stack:
            children = {tool: stack.enter_context(_sanitizing(trial, tool)) for tool in group}
            for tool, child in children.items():
                outcome = _outcome(child, trial)
                yield tool, _with_ends(trial, outcome) if tool == "memcheck" else outcome


def run(trial: Trial, tools: list[str]) -> dict[str, Outcome]:
    """Run each tool, but stop at a finding of synccheck or memcheck, since the others may hang."""
    outcomes = {}
    try:
        with closing(_each_outcome(trial, tools)) as each:
            for tool, outcome in each:
                outcomes[tool] = outcome
                if outcome.findings and tool in FATAL:
                    break
    except (InputError, OSError) as error:
        return dict.fromkeys(tools, Outcome([], str(error)))
    return outcomes


def replays(trial: Trial) -> bool:
    """Say whether a case gives what it has recorded. A fault would spoil only the child."""
    assert isinstance(trial.inputs, CaseInputs)
    with _started(trial, [], None) as child:
        return _matches(_outcome(child, trial, is_sanitized=False), trial.inputs)
