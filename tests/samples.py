"""One small call of every job, on an RGB image. The tests of the engine and the tools use all.

Each file of tests/jobs lists its own as SAMPLES.
"""

import importlib
import pkgutil

from tests import jobs

JOBS = {}
for file in pkgutil.iter_modules(jobs.__path__):
    samples = getattr(importlib.import_module(f"tests.jobs.{file.name}"), "SAMPLES", {})
    assert not set(samples) & set(JOBS), f"{file.name} needs names of its own"
    JOBS |= samples
