"""The words and flags with which any kernel runs with no script, and times that can be trusted."""

import json
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyhough
from pyhough.runner import arithmetic, contents, textures
from pyhough.toolchain.c_types import dtype_of
from tests.conftest import STANDIN
from tests.helpers import KERNELS, cuda_include, python

pytestmark = [pytest.mark.spawns, pytest.mark.usefixtures("compiling")]
MODERN = KERNELS.with_name("modern.cu")


@pytest.fixture
def run(cli):
    def run(words, source=KERNELS, status=0):
        found, out, error = cli("run", source, *shlex.split(words), "--json")
        assert found == status, error
        return [json.loads(line) for line in out.splitlines()], error

    return run


def assert_runs_in_c():
    command = ["make", "-s", "-C", "c", "run", f"CUDA_INCLUDE={cuda_include()}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and "matches" in done.stdout, done.stdout


@pytest.mark.parametrize("option", ["--block", "--shared", "--cluster"])
def test_a_launch_too_large_for_an_int_is_bad_usage(run, option):
    assert option[2:] in run(f"'fill(int*)' --grid 1 --block 1 {option} {2**64} null", status=2)[1]


def test_arithmetic():
    names = {"N": "10", "nx": "N/4", "HALF": "0.5f", "BIG": "1<<4u", "LOOP": "LOOP"}
    assert arithmetic.lengths("Nxnxx2*BIG-1", names) == [10, 3, 31]
    assert arithmetic.evaluate("-HALF*N/4", names, is_float=True) == -1.25
    assert [arithmetic.evaluate(text, {}) for text in ("0x1f", "010", "7%4")] == [31, 10, 3]
    for text in "HALF", "LOOP", "M", "1/0", "9**9**9", "open('x')", "":
        with pytest.raises(ValueError):
            arithmetic.evaluate(text, names)


@pytest.mark.parametrize(("spelling", "rounded"), [("bf16", 3.140625), ("e4m3", 3.25), ("e5m2", 3)])
def test_short_floats_convert_by_value(spelling, rounded):
    assert contents.widened(contents.converted(np.float32([np.pi]), dtype_of(spelling))) == rounded
    with pytest.raises(ValueError, match="does not fit"):
        contents.converted(np.float64([1, 1e39]), dtype_of(spelling))


def test_a_file_converts_only_if_its_values_fit(run):
    np.save("x.npy", np.float64([0, 3, 3, 1]))
    run("tally --threads 4 --block 4 in:x.npy:u8 zeros:h.npy:u32:4")
    assert np.load("h.npy").tolist() == [1, 1, 0, 2]
    np.save("x.npy", np.float64([0, 2.5]))
    assert "2.5 does not fit uint8" in run("tally --threads 1 in:x.npy:u8 null", status=2)[1]


def test_a_struct_holds_buffers_and_so_does_its_c_program(run):
    np.save("x.npy", x := np.arange(12, dtype="f4").reshape(3, 4))
    fields = "i16:3,in:x.npy,f32:0,GAIN,zeros:sums.npy:f32:3,i32:4"
    _, error = run(f"add_rows --threads 3 --block 3 struct:{fields} -D GAIN=2 --emit-c c --trace")
    assert_array_equal(np.load("sums.npy"), 2 * x.sum(1))
    assert "(u64[]){0x3, d_x, 0x4000000000000000, d_sums, 0x4}" in error
    assert_runs_in_c()


def test_a_texture_of_integers_is_not_read_as_floats(tmp_path):
    (source := tmp_path / "a.cu").write_text("y = tex2D<float4>(picture, 0, 0);")
    textures.check_reads(np.zeros(1, "u1"), ["unit"], source)
    with pytest.raises(ValueError, match="add :f32"):
        textures.check_reads(np.zeros(1, "u1"), [], source)


def test_one_macro_sizes_everything_even_if_the_source_has_that_name(run):
    Path("right.py").write_text(
        "def ratio(x, y, n):\n    assert not y.any()\n    return x / x[::-1]"
    )
    words = "ratio --threads N rand:f32:N:1,2 out:y.npy:f32:N N --expect y.npy=right.py:ratio"
    rows, error = run(f"{words} --sweep N=5,9 --repeat 1")
    assert [row["matches"] for row in rows] == [True, True] and "changes neither" not in error
    results = [
        (run(f"{words} -D N=7 {seed}"), np.load("y.npy"))[1] for seed in ("", "", "--seed 1")
    ]
    assert (results[0] == results[1]).all() and (results[0] != results[2]).any()
    assert 0.5 < results[0].min() < results[0].max() < 2


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def f(*_):\n    1 / 0", "right.py:2: f failed: ZeroDivisionError"),
        ("def f(*_): pass", "must return the right output"),
        ("g = 1", "has no function f"),
    ],
)
def test_a_function_that_gives_no_answer(run, body, message):
    Path("right.py").write_text(body)
    words = "ratio --threads 1 rand:f32:1 out:y.npy:f32:1 1 --expect y.npy=right.py:f"
    assert message in run(words, status=1)[1]


@pytest.mark.parametrize("flag", ["", "--cold"])
def test_each_timed_launch_starts_from_the_same_buffers_and_variables(run, flag):
    cycles = 2_000_000_000 if STANDIN else 3_000_000  # The stand-in's clock leaps.
    np.save("c.npy", np.int32([cycles]))
    words = f"countdown --grid 1 --block 1 inout:c.npy:left.npy --set further_cycles=i32:{cycles}"
    (report,), _ = run(f"{words} --repeat 3 {flag}")
    assert report["min_us"] > (15 if STANDIN else 800)
    assert report["gb_per_s"] == pytest.approx(8e-3 / report["median_us"])


def test_variants_that_disagree_have_no_winner(run):
    words = "ratio --grid 1 rand:f32:64:1,2 zeros:y.npy:f32:64 64 --sweep block=32,64 --repeat 1"
    rows, error = run(words, status=1)
    assert [row["median_us"] for row in rows] == [None, None] and "disagree" in error
    assert not Path("y.npy").exists()


def test_a_variant_that_overruns_never_wins(run):
    words = "plain --grid 1 --block 1 zeros:y.npy:f32:4 f32:0 i64:AT --sweep AT=3,4 --repeat 1"
    rows, _ = run(words, status=1)
    assert [row["matches"] for row in rows] == [True, False] and "past the end" in rows[1][
        "differences"
    ][0]


def test_against_has_its_own_launch(run):
    words = "ratio --grid 1 --block 8 rand:f32:8:1,2 out:y.npy:f32:8 8 --against-kernel ratio"
    (report,), _ = run(f"{words} --against-block 16")
    assert report["against"]["block"] == [16, 1, 1] and report["speedup"] > 0
    assert run(f"{words} --against-block 4", status=1)[0][0]["speedup"] is None


def test_flags_work_as_with_nvcc(cli, monkeypatch):
    monkeypatch.delenv("NVCC", raising=False)
    Path("part.cu").write_text("__device__ int twice(int x) { return 2 * x; }")
    Path("main.cu").write_text(
        "__device__ int twice(int);\n"
        "#include <cassert>\n"
        "static_assert(__CUDA_ARCH_LIST__ == 800);\n"
        "__global__ void k(int* __restrict__ y, int count = 1) { *y = twice(count); assert(*y); }\n"
    )
    targets = [f"--generate-code=arch=compute_{n},code=sm_{n}" for n in (75, 80, 100)]
    flags = "-rdc=true", "--nvcc=part.cu", "-D", "NDEBUG", "--arch", "sm_86", *targets
    status, out, error = cli("inspect", "main.cu", "k", "--sass", *flags)
    assert status == 0 and "int* __restrict__ y, int count" in out and "sm_86" in out, error
    assert "main.cu:4  __global__ void k(" in out and "CALL" in out and "assertfail" not in out


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["point", "linear", "colour", "row"])
def test_textures(run, rng, kind):
    pyhough.write_image("x.png", x := rng.integers(0, 256, (5, 37, 3), np.uint8))
    np.save("g.npy", g := x[..., 1])
    np.save("r.npy", g[0].astype("i4"))
    between = (g / 255 + np.pad(g[:, 1:], ((0, 0), (0, 1))) / 255) / 2
    words, want = {
        "point": ("sample tex:g.npy:f32 out:y.npy:f32:5x37 37 0", g),
        "linear": ("sample tex:g.npy:unit:linear:border out:y.npy:f32:5x37 37 0.5", between),
        "colour": ("green struct:i32:37,tex:x.png out:y.npy:u8:5x37", g),
        "row": ("fetch tex:r.npy out:y.npy:i32:37", g[0]),
    }[kind]
    (report,), _ = run(f"{words} --grid 5 --block 37 --emit-c c --trace --check --repeat 1", MODERN)
    assert_allclose(np.load("y.npy"), want, atol=1e-4)
    assert report["unchecked"] == []
    assert_runs_in_c()


@pytest.mark.gpu
def test_launch_attributes(run):
    if pyhough.Device().capability < (9, 0):
        pytest.skip("needs clusters")
    run(
        "neighbours --grid 32 --block 1 --cluster 16 out:y.npy:i32:32 --emit-c c --trace --profile",
        MODERN,
    )
    assert np.load("y.npy").tolist() == [15] * 16 + [31] * 16
    assert_runs_in_c()
    assert (
        "must divide the grid"
        in run("neighbours --grid 3 --block 1 --cluster 2 null", MODERN, 2)[1]
    )
    assert "must fit the GPU" in run("mirror --threads 10000000 --cooperative null", MODERN, 2)[1]
    values = pyhough.DeviceArray.from_host(np.arange(640, dtype="i4"))
    pyhough.Module(MODERN).kernel("mirror")(10, 64, values, cooperative=True)
    assert_array_equal(values.numpy(), np.arange(640)[::-1])


@pytest.mark.gpu
def test_short_floats_from_files_and_from_pytorch(run):
    np.save("x.npy", x := np.float32([0.3, -7, 100]))
    np.save("want.npy", x)
    outputs = "out:y.npy:bf16:3 out:z.npy:e5m2:3 --expect z.npy=want.npy -d all --check --repeat 1"
    run(f"shorts --grid 1 --block 3 in:x.npy:e4m3 1.5 {outputs}", MODERN)
    assert np.load("y.npy").tolist() == [0.46875, -10.5, 144] and np.load("z.npy").dtype == "f4"
    torch = pytest.importorskip("torch")
    types = torch.float8_e4m3fn, torch.bfloat16, torch.float8_e5m2
    a, b, c = (torch.from_numpy(x).cuda().to(each) for each in types)
    shorts = pyhough.Module(MODERN).kernel("shorts")
    shorts(1, 3, a, 1.5, b, c)
    assert b.tolist() == [0.46875, -10.5, 144]
    with pytest.raises(pyhough.InputError, match="float8_e5m2"):
        shorts(1, 3, c, 1.5, b, c)


@pytest.mark.gpu
@pytest.mark.parametrize("flag", ["--json", "--seed=0"])
def test_printf_shows_once_and_never_in_json(cli, flag):
    words = "talk", "--threads=1", "--block=1", "out:y.npy:i32:1", "--repeat=3", "--check", flag
    done = python("-m", "pyhough", "run", MODERN, *words)
    counts = [text.count("the kernel talks") for text in (done.stdout, done.stderr)]
    assert counts == ([0, 1] if flag == "--json" else [1, 0])
