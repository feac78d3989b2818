"""The examples in the docstrings and in the manual run."""

import doctest
import importlib
import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile

import pyhough
from pyhough.toolchain.compiler import find_nvcc
from tests.conftest import STANDIN
from tests.files.test_calibrations import kalibr
from tests.files.test_pages import film
from tests.helpers import DATA, ROOT
from tests.jobs.test_rigs import numbers, photographed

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


def indented(page, start):
    """The commands of a page's code blocks that start so."""
    return re.findall(rf"^    {start}(.*)", page.read_text().replace("\\\n", ""), re.M)


IMAGE_COMMANDS = {
    line.split("  #")[0].strip()
    for page in PAGES
    for line in indented(page, "pyhough ")
    if line.split()[0] not in ("run", "inspect", "capture")
}


@pytest.mark.parametrize("line", sorted(IMAGE_COMMANDS))
def test_image_commands(line, cli, photo):
    """The files that the manual names are small here. The stand-in would be slow even on those."""
    for folder in "data", "scans", "masks", "left", "right":
        Path(folder).mkdir()
    for path in DATA.glob("*.*g"):
        pyhough.write_image(f"data/{path.name}", photo(path.name)[100:148, 100:180])
    gray = photo("text.png")[:48, :64]
    for name in "table.jpg", "scans/a.png", "masks/a.png":
        pyhough.write_image(name, gray)
    for name in "stack.tif", "cells.tif", "book.tif", "nuclei.ome.tif":
        tifffile.imwrite(name, [gray > 99] * 2, dtype="u2", metadata={"axes": "ZYX"})
    for side, view in zip(("left", "right"), photographed(), strict=True):
        pyhough.write_image(f"{side}/a.png", view)
    kalibr(numbers())
    if "mp4" in line:
        film("drive.mp4", [gray] * 2)
    needs_gpu = not STANDIN or re.search("-g |--trace", line)
    status, out, error = cli(*shlex.split(line), *([] if needs_gpu else ["--cpu"]))
    assert status == 0 and out, error


@pytest.mark.gpu
@pytest.mark.spawns
@pytest.mark.usefixtures("cli", "compiling")
@pytest.mark.parametrize(
    ("page", "phrases"),
    [
        (
            "debugging.md",
            [
                "race in shared memory between a write at normalize.cu:18",
                "the check found no fault",
                "after kernel sobel, stage edge differs from the reference in 171",
                "out-of-bounds read of 1 bytes at kernels.cuh",
                "expected_report.bin: matches",
            ],
        ),
        ("own-kernels.md", ["ROWS  PAD"]),
    ],
)
def test_transcripts(page, phrases):
    for name in "examples", "c", "cuda", "data", "pyhough":
        shutil.copytree(ROOT / name, name)
    shutil.copy(ROOT / "Makefile", ".")
    Path("bin").mkdir()
    Path("bin/pyhough").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m pyhough "$@"\n')
    Path("bin/pyhough").chmod(0o755)
    folders = Path("bin").resolve(), Path(find_nvcc()).parent, os.environ["PATH"]
    settings = {"PATH": ":".join(map(str, folders)), "MAKEFLAGS": f"-j8 PYTHON={sys.executable}"}
    script = "\n".join(["exec 2>&1", *indented(ROOT / "docs" / page, r"\$ ")])
    said = subprocess.check_output(script, shell=True, text=True, env=os.environ | settings)
    shown = " ".join((ROOT / "docs" / page).read_text().split())
    assert [
        each for each in phrases if each not in said or " ".join(each.split()) not in shown
    ] == [], said


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_the_classes_have_the_members_that_their_page_lists():
    module = pyhough.Module(ROOT / "build/saxpy.ptx")
    things = pyhough.Device(), pyhough.DeviceArray(1), pyhough.Stream(), pyhough.Event()
    for thing in *things, module, module.kernel("saxpy"), pyhough.read_rig(numbers()):
        section = (ROOT / "docs/classes.md").read_text().split(f"## {type(thing).__name__}\n")[1]
        cells = "".join(re.findall(r"^\| (`.*?) \|", section.split("\n## ")[0], re.M))
        members = re.findall(r"`(\w+)", cells)
        assert members and [name for name in members if not hasattr(thing, name)] == []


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
