"""The rules of the layout: which module may import which."""

import ast
from functools import cache

import pytest

from tests.helpers import ROOT, python

LAYERS = ["kernels", "toolchain", "driver", "runtime", "core", "files", "jobs", "debug", "cli"]
FORBIDDEN = "cupy", "torch", "jax", "numba", "cuda.bindings.nvrtc", "cuda.bindings.runtime"
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in sorted((ROOT / "pyhough").rglob("*.py"))
}


@cache
def imports(module):
    """Every dotted name that a module imports when it runs, wherever the statement stands."""
    names, tree = set(), ast.parse(MODULES[module].read_text())
    tree.body = [s for s in tree.body if not ast.unparse(s).startswith("if TYPE_CHECKING:")]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return names


def within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def rank(name):
    layer = [*name.split("."), ""][1]
    return LAYERS.index(layer) if name.startswith("pyhough.") and layer in LAYERS else -1


@pytest.mark.parametrize("module", MODULES)
def test_imports_run_one_way(module):
    used = imports(module)
    assert not [name for name in used if within(name, *FORBIDDEN)]
    assert within(module, "pyhough.driver") or not [n for n in used if within(n, "cuda")]
    if not module.startswith(("pyhough.__", "pyhough.public")):
        assert not [name for name in used if rank(name) > rank(module)]


def test_references_and_plans_reach_no_driver():
    waiting = [m for m in MODULES if m.rpartition(".")[2].startswith(("reference", "plan"))]
    assert len(waiting) > 10
    for module in waiting:
        assert not within(module, "pyhough.driver"), waiting
        waiting += [name for name in imports(module) if name in MODULES and name not in waiting]


@pytest.mark.spawns
def test_results_have_their_types():
    pytest.importorskip("mypy")
    done = python(
        "-m", "mypy", "--config-file", ROOT / "pyproject.toml", ROOT / "tests/result_types.py"
    )
    assert done.returncode == 0, done.stdout
