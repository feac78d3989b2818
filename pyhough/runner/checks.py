"""What --check adds for a user's kernel, in further launches. The first one stays as it is."""

import threading
from argparse import Namespace
from dataclasses import dataclass, field

import numpy as np

from pyhough.errors import CudaError
from pyhough.runner import answers
from pyhough.runner.answers import Outputs
from pyhough.runner.trial import Trial
from pyhough.runner.words import Buffer

_MORE_RUNS = 4
PATIENCE_SECONDS = 5.0


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    is_stuck: bool = False
    """A launch has not ended, and only the end of the process will stop it."""


def _compare_runs(trial: Trial, first: Outputs, options: Namespace, found: Findings) -> None:
    rounded = set()
    for _ in range(_MORE_RUNS):
        again = trial.run()
        if differences := answers.against_run(again, first, "the first run", options):
            found.faults += [f"results differ between runs: {text}" for text in differences]
            return
        rounded |= {path for path in first if first[path].tobytes() != again[path].tobytes()}
    found.notices += [
        f"{path} differs between runs, within the tolerances, as sums by float atomics do"
        for path in sorted(rounded)
    ]


def _run_from_ones(trial: Trial, seconds: float, found: Findings) -> Outputs | None:
    """A kernel that uses an output as a lock or an index may hang or fault without its zeros."""
    ended: list[Outputs | CudaError] = []

    def run() -> None:
        try:
            ended.append(trial.run(start=1))
        except CudaError as error:
            ended.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(PATIENCE_SECONDS + 3 * seconds)
    found.is_stuck = thread.is_alive()
    if ended and not isinstance(ended[0], CudaError):
        return ended[0]
    found.notices.append(
        "the kernel needs the zeros that an output starts with, so unwritten elements were not "
        "looked for; pass that output as zeros: in place of out:"
    )
    return None


def _find_unwritten(
    trial: Trial, first: Outputs, options: Namespace, seconds: float, found: Findings
) -> None:
    """An element that is 0 after a start from zeros, and 1 after a start from ones."""
    buffers = (word for word in options.arguments if isinstance(word, Buffer))
    paths = [word.target for word in buffers if word.target and word.must_be_written]
    paths = [path for path in paths if not first[path].all()]
    if not paths or not (from_ones := _run_from_ones(trial, seconds, found)):
        return
    for path in paths:
        is_zero = first[path] == 0
        places = np.flatnonzero(is_zero & (from_ones[path] == 1))
        if not len(places):
            continue
        index = list(map(int, np.unravel_index(places[0], is_zero.shape)))
        text = (
            f"{path}: {len(places):,} of {is_zero.size:,} elements were never written; "
            f"the first is {index}"
        )
        if np.array_equal(first[path][~is_zero], from_ones[path][~is_zero], equal_nan=True):
            found.faults.append(f"{text}. If they are meant to stay 0, pass it as zeros:")
        else:
            found.notices.append(f"{text}. The kernel adds to the others, as to a histogram's bins")


def examine(trial: Trial, first: Outputs, options: Namespace, seconds: float) -> Findings:
    """`seconds` is how long the first run took. The GPU may be unusable afterwards."""
    found = Findings()
    _compare_runs(trial, first, options, found)
    _find_unwritten(trial, first, options, seconds, found)
    return found
