"""The rules of the layout: which module may import which."""

import ast
import graphlib
from functools import cache

import pytest

from tests.helpers import ROOT

# Each may import only those before it.
LAYERS = "errors version paths per_thread observe console kernels toolchain driver arrays"
LAYERS = (
    f"{LAYERS} pictures engine jobs files debug cases runner folders cli public __init__ __main__"
)
LAYERS = LAYERS.split()
FORBIDDEN = "cupy", "torch", "jax", "numba", "cuda.bindings.nvrtc", "cuda.bindings.runtime"
# These make the calls that no job needs, and find NVIDIA's tools.
OUTSIDE_THE_DRIVER = (
    "pyhough.cases.driver_calls",
    "pyhough.runner.textures",
    "pyhough.toolchain.nvidia",
)
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in sorted((ROOT / "pyhough").rglob("*.py"))
}


@cache
def imports(module):
    """Every dotted name that a module imports, wherever the statement stands."""
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return names


def within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def rank(module):
    return LAYERS.index(module.split(".")[1])


@pytest.mark.parametrize("module", MODULES)
def test_imports_run_down(module):
    used = imports(module)
    assert not [name for name in used if within(name, *FORBIDDEN)]
    assert not [name for name in used & MODULES.keys() if rank(name) > rank(module)]
    if not within(module, "pyhough.driver", *OUTSIDE_THE_DRIVER):
        assert not [name for name in used if within(name, "cuda", "pyhough.driver.calls.cu")]


def test_no_files_import_each_other_in_a_circle():
    graph = {module: imports(module) & MODULES.keys() for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def test_the_driver_layer_stays_thin():
    assert sum(path.read_text().count("\n") for path in ROOT.glob("pyhough/driver/*.py")) <= 900


def test_a_job_imports_no_other_but_the_edges():
    folders = [f"pyhough.jobs.{path.parent.name}" for path in ROOT.glob("pyhough/jobs/*/gpu.py")]
    assert len(folders) > 5
    for folder in folders:
        others = set(folders) - {folder, "pyhough.jobs.edges"}
        used = {name for module in MODULES if within(module, folder) for name in imports(module)}
        assert not [name for name in used if within(name, *others)], folder


def test_references_and_plans_reach_no_driver():
    waiting = [
        module
        for module in MODULES
        if within(module, "pyhough.jobs")
        and module.rpartition(".")[2].startswith(("reference", "plan"))
    ]
    assert len(waiting) > 10
    for module in waiting:
        assert not within(module, "pyhough.driver"), waiting
        waiting += [name for name in imports(module) if name in MODULES and name not in waiting]
