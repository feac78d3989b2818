"""Our own parsers answer damaged text with a result or a message. PYHOUGH_EXAMPLES deepens this."""

import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import pyhough
from pyhough.cases.case import read_case
from pyhough.runner.case_inputs import CaseInputs
from tests.files.test_calibrations import FORMS
from tests.jobs.test_rigs import photographed, with_rectification
from tests.runner.test_cases import FORMAT_1

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROUNDS = 10 * settings().max_examples
TOKENS = """0 1 -1 0.5 -0 1e9 1e39 1e300 1e-320 1e999 nan inf 0x1f 010 1_0 ٣ ² é null true none
2147483648 18446744073709551616 f32 u8 bf16 e4m3 bool float4 N block in rand struct
[] {} [[1]] &a *a !!set <a> </a>"""
PIECES = [
    *TOKENS.split(),
    *"+-*/%<(),;:=x.[]{}\"' \n\t",
    "",
    "&a [*a]",
    "\xff",
    "e99",
    "9" * 5000,
    "(" * 300,
    "-" * 5000 + "1",
    "1+" * 3000 + "1",
]


def damaged(text, chance):
    """Replaces, repeats or cuts a few of the text's numbers, words and signs."""
    parts = re.findall(r"\d+(?:\.\d*)?(?:e[-+]?\d+)?|[A-Za-z_]\w*|.", text, re.S)
    for _ in range(chance.choice([1, 1, 2, 3])):
        at = chance.randrange(len(parts) + 1)
        new = chance.choice(PIECES if chance.random() < 0.75 else parts or PIECES)
        parts[at : at + chance.choice([0, 1, 1, 1, 4])] = [new]
    return "".join(parts)


def chances():
    return map(random.Random, range(ROUNDS))


def assert_answers(cli, *words):
    try:
        status, _, error = cli(*words)
    except Exception as escaped:
        raise AssertionError([str(word)[:200] for word in words]) from escaped
    assert status in (0, 1, 2) and (error or not status), words
    assert all(line.startswith("pyhough") for line in error.splitlines()), (words, error)
    assert "Warning" not in error and "encountered" not in error, (words, error)


def test_regions(cli):
    pyhough.write_image("a.png", np.eye(12))
    for chance in chances():
        region = damaged(chance.choice(["0,100%,45.5%,57%,9,9", "1,1 9,2; 5,9 -3,4"]), chance)
        assert_answers(cli, "segments", "a.png", "--cpu", "--no-image", f"--region={region}")


SOURCE = """struct Rows { float* values; int width; float gain; };
__device__ float taps[4];
__global__ void idle(float* x, float a, unsigned n, float4 v, bool b, Rows rows,
                     cudaTextureObject_t picture) {}
"""
WORDS = [
    "rand:f32:Nx4:-5,5 in:x.npy:f32 inout:x.npy:y.npy out:y.npy:f32:N/2x3 zeros:y.bin:f32:9 null",
    "2.5 f32:-N/3 1e-3f",
    "7 u32:N<<2 block%5",
    "1,2,3,4 float4:1,2,N,4",
    "true bool:0",
    "struct:in:x.npy,i32:4,f32:1 struct:null,i32:1,f32:0.5",
    "tex:x.npy:f32:linear tex:rand:u8:4x4:unit 0 u64:0 1 N",
    "-DN=8 -DN=2*3",
    "--threads=N,2 --threads=64",
    "--set=taps=f32:1,2,3,4 --get=taps=t.npy:f32 --block=8,2 --shared=4*block --seed=3",
]


@pytest.mark.spawns
@pytest.mark.usefixtures("compiling")
def test_kernel_arguments(cli, monkeypatch):
    np.save("x.npy", np.ones((3, 4), "f4"))
    Path("idle.cu").write_text(SOURCE)
    cubin = pyhough.Module("idle.cu").path
    monkeypatch.setattr("pyhough.driver.launch.Launch.issue", lambda *_: None)  # It may be huge.
    for chance in chances():
        words = [chance.choice(choices.split()) for choices in WORDS]
        at = chance.randrange(len(words))
        head = re.match(r"(--\w+=|-D)?", words[at])[0]
        words[at] = head + damaged(words[at][len(head) :], chance)
        assert_answers(cli, "run", *words[7:], "--", cubin, "idle", *words[:7])


def test_calibrations(cli):
    views = photographed()
    for chance in chances():
        names = list(chance.choice(list(FORMS.values()))(with_rectification()))
        file = Path(chance.choice(names))
        file.write_bytes(damaged(file.read_text("latin-1"), chance).encode("latin-1", "replace"))
        try:
            rig = pyhough.read_rig(*names)
            left, _ = rig.rectify(*views, device="cpu")
            rig.points(np.ones(left.shape[:2]), device="cpu")
        except pyhough.InputError as error:
            assert str(file) in str(error) and "\n" not in str(error)
        else:
            assert rig.geometry(left.shape[::-1]).baseline > 0


def test_cases(cli):
    description = Path(shutil.copytree(FORMAT_1, "case"), "case.json")
    sound = json.dumps(json.loads(description.read_text()), separators=",:")
    for chance in chances():
        description.write_text(damaged(sound, chance))
        try:
            inputs = CaseInputs(read_case(description.parent), None)
        except pyhough.InputError as error:
            assert "case" in str(error) and "\n" not in str(error)
        else:
            assert inputs.before
