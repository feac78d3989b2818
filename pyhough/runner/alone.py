"""The child process that compute-sanitizer watches: one launch, and nothing else.

`python -m pyhough.runner.alone FOLDER` reads the trial that sanitizer.py has left there.
"""

import pickle
import sys
from pathlib import Path

from pyhough.errors import Error
from pyhough.runner.answers import same_bytes
from pyhough.runner.module import Module
from pyhough.runner.trial import Trial

TRIAL, RESULT = "trial.pickle", "result.pickle"


def main(folder: Path) -> None:
    """Report where each buffer lay, the outputs that changed, and any error."""
    path, symbol, gpu, shape, inputs, ends = pickle.loads((folder / TRIAL).read_bytes())
    inputs.ends = ends
    extents, changed, error = {}, {}, None
    try:
        trial = Trial(Module(path, gpu).kernel(symbol), shape, inputs)
        loaded = trial.load()
        extents = {name: each.extent for name, each in loaded.arrays.items()}
        trial.launch(loaded)
        trial.kernel.device.synchronize()
        for name, values in loaded.read(inputs.outputs).items():
            if name not in inputs.before or not same_bytes(values, inputs.before[name]):
                changed[name] = values
    except Error as failure:
        error = str(failure).split(";")[0]
    (folder / RESULT).write_bytes(pickle.dumps((extents, changed, error)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
