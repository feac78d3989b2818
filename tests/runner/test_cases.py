"""The stored format. case_format_1 is `walk` of program.cu, from an sm_90 GPU. Never change it."""

import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyhough
from pyhough.cases import case as stored
from pyhough.cases import pointers
from pyhough.runner.case_inputs import CaseInputs
from tests.helpers import KERNELS, seeds

FORMAT_1 = KERNELS.with_name("case_format_1")


@pytest.fixture
def copy(cli):
    return Path(shutil.copytree(FORMAT_1, "case"))


def test_a_case_of_format_1_opens_whole():
    case = stored.read_case(FORMAT_1)
    assert (case.kernel, case.shape.grid, case.failure) == (
        "_Z4walkPK4NodePKfPS1_",
        (1, 1, 1),
        None,
    )
    inputs = CaseInputs(case, np.dtype("f4"))
    assert inputs.before["argument 2"].tolist() == [8, 9, 10]
    assert [each["calls"].view("i4")[0] for each in (inputs.before, inputs.recorded)] == [5, 6]
    (sums,) = (values for values in inputs.recorded.values() if values.shape == (256,))
    assert sums[:3].tolist() == [8 * (4 + 2 + 6) / 2, 1, 2]


@pytest.mark.gpu
def test_a_case_of_format_1_replays(cli):
    if pyhough.Device().architecture != "sm_90":
        pytest.skip("its cubin is for sm_90")
    assert "bit for bit" in cli("run", FORMAT_1)[1]


def edit(**changes):
    def apply(folder):
        path = folder / "case.json"
        found = json.loads(path.read_text())
        for name, value in changes.items():
            (found["regions"][0] if name in found["regions"][0] else found)[name] = value
        path.write_text(json.dumps(found))

    return apply


def link(folder):
    (folder / "memory.bin").rename("outside")
    (folder / "memory.bin").symlink_to("../outside")


def pipe(folder):
    (folder / "case.json").unlink()
    os.mkfifo(folder / "case.json")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (edit(format=2), "a case of format 2, and this pyhough reads up to 1"),
        (edit(format="1"), "its format is not an integer"),
        (edit(kernel='a"); system("id'), "the kernel's name is not well formed"),
        (edit(kernel="other"), "has no kernel of that name"),
        (edit(parameters=["00"]), "those parameters"),
        (edit(variable="../x"), "a variable's name is not well formed"),
        (edit(program="\x1b[2J"), "the program's name"),
        (edit(grid=[1, 0, 1]), "the grid"),
        (edit(size=2**50), "a region's size"),
        (edit(address=2**56), "a region's address"),
        (edit(before=[10**6]), "a page's offset"),
        (edit(before=[]), "is damaged"),
        (edit(sha256={}), "lacks 'module.cubin'"),
        (edit(regions=None), "is damaged"),
        (
            lambda folder: os.truncate(folder / "memory.bin", 100),
            "memory.bin does not have its checksum",
        ),
        (lambda folder: os.truncate(folder / "case.json", 100), "is damaged"),
        (lambda folder: (folder / "case.json").write_text("[" * 10**5), "is damaged"),
        (lambda folder: (folder / "module.cubin").unlink(), "module.cubin is missing"),
        (lambda folder: (folder / "case.json").unlink(), "it has no case.json"),
        (link, "memory.bin is no plain file"),
        (pipe, "case.json is no plain file"),
    ],
)
def test_a_damaged_case_gets_one_line(cli, copy, damage, cause):
    damage(copy)
    status, out, error = cli("run", copy, "--emit-c", "c")
    assert (status, out, error.count("\n")) == (1, "", 1) and cause in error and "case" in error
    assert not Path("c").exists()


def test_zero_and_repeated_pages_are_stored_once(rng):
    page = rng.integers(0, 256, stored.PAGE_BYTES, np.uint8)
    pages = stored.PageWriter(file := io.BytesIO())
    assert pages.add(np.concatenate([page, 0 * page, page, page[:5]])) == [0, -1, 0, len(page)]
    assert pages.add(page) == [0] and len(file.getvalue()) == len(page) + 5


@given(rng=seeds, size=st.integers(0, 300))
def test_relocation_equals_a_plain_loop(rng, size):
    moves = [(1000, 2**40, 24), (1024, 8, 100), (2000, 2000, 50), (90, 5000, 1)]
    words = rng.choice(
        [0, 89, 90, 91, 92, 1000, 1023, 1024, 1124, 1125, 2010, 2**63], size // 8 + 1
    )
    content = words.astype("u8").view("u1")[:size].copy()

    def moved(word):
        inside = [new + word - old for old, new, length in moves if 0 <= word - old <= length]
        return inside[-1] if inside else word

    want = list(map(moved, pointers.words_of(content).tolist()))
    pointers.relocate(content, moves)
    assert pointers.words_of(content).tolist() == want
