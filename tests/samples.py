"""One small call of every job, on an RGB image. The tests of the runtime and the tools use all.

Each folder of pyhough/jobs has a test file of its name in tests/jobs, which lists its SAMPLES.
"""

import importlib
import pkgutil

from pyhough import jobs

JOBS = {}
for folder in pkgutil.iter_modules(jobs.__path__):
    samples = importlib.import_module(f"tests.jobs.test_{folder.name}").SAMPLES
    assert samples and not set(samples) & set(JOBS), f"{folder.name} needs samples of its own"
    JOBS |= samples
