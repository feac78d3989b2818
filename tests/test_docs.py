"""The examples in the docstrings and in the manual run."""

import doctest
import importlib
import inspect
import re
import shutil

import numpy as np
import pytest

import pyhough
from tests.conftest import STANDIN
from tests.helpers import DATA, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize(
    "name",
    sorted({getattr(getattr(pyhough, name), "__module__", "") for name in pyhough.__all__} - {""}),
)
def test_docstrings(name):
    module = importlib.import_module(name)
    failed, attempted = doctest.testmod(module, extraglobs={"np": np})
    assert not failed and (attempted or "jobs" not in name)


@pytest.mark.spawns
@pytest.mark.usefixtures("compiling")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text()], ids=lambda p: p.name
)
def test_python_examples(page, tmp_path, monkeypatch):
    """The stand-in is slow, so it gets a strip of each picture."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    for path in DATA.glob("*.*g"):
        if path.stem.split("_")[0] in page.read_text():
            picture = pyhough.read_image(path)
            strip = picture[: 40 if "motorcycle" in path.name else None, :64]
            pyhough.write_image(f"data/{path.name}", strip if STANDIN else picture)
    shutil.copy(ROOT / "examples/transpose.cu", tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.S):
        if "import cupy" in block:
            pytest.importorskip("cupy")
        exec(compile(block, str(page), "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/jobs/*.md")), ids=lambda page: page.name)
def test_a_jobs_page_is_whole(page):
    parts = "![", "```python", "## Method", "## Accuracy", "## Limits"
    assert [part for part in parts if part not in page.read_text()] == []


JOB_FUNCTIONS = [
    function
    for function in (getattr(pyhough, name) for name in pyhough.__all__)
    if getattr(function, "__module__", "").startswith(("pyhough.jobs", "pyhough.files"))
    and inspect.isfunction(function)
]


@pytest.mark.parametrize("function", JOB_FUNCTIONS, ids=lambda function: function.__name__)
def test_a_docstring_lists_every_parameter(function):
    listed = re.findall(r"^([a-z_\d, ]+): ", inspect.getdoc(function), re.M)
    assert sorted(", ".join(listed).split(", ")) == sorted(inspect.signature(function).parameters)
