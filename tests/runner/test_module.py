"""C++ kernels from Python: their arguments and variables."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from pyhough import DeviceArray, InputError, Module, Notice, RawPointer, debug
from tests.helpers import KERNELS, cuda_include

pytestmark = [pytest.mark.spawns, pytest.mark.usefixtures("compiling")]
AFFINE = np.array((3, 0.5), np.dtype([("gain", "f4"), ("offset", "f8")], align=True))
up = DeviceArray.from_host


@cache
def _compiled():
    return Module(KERNELS, defines={"STEP": 2}, instances=["demo::scale<double, 3>"])


@pytest.fixture
def module():
    return _compiled().reloaded()


def test_templates_need_no_signature(module):
    for name, dtype, want in [
        ("demo::scale<float, 1>", "f4", 2),
        ("scale<uint32_t,1>", "u4", 2),
        ("demo::scale<double, 3>", "f8", 8),
    ]:
        values = up(np.ones(4, dtype))
        module.kernel(name)(1, [32], values, 2, 3)
        assert values.numpy().tolist() == [want] * 3 + [1]
    with pytest.raises(InputError, match=r"instances=\['scale<short>'\]"):
        module.kernel("scale<short>")


def test_structs_bools_vectors_and_null(module):
    mixed, out = module.kernel("mixed"), DeviceArray(6, float)
    mixed(1, 1, AFFINE, True, (1, 2, 3, 4.5), -(2**40), None, out)
    assert out.numpy().tolist() == [3, 0.5, 1, 4.5, -(2**40), -1]
    pairs = up(np.array([1 + 7j, 0], np.complex64))
    swapped = AFFINE.astype(AFFINE.dtype.newbyteorder())[()]
    mixed(1, 1, swapped, 0, np.arange(4), 5, pairs, out)
    assert out.numpy().tolist() == [3, 0.5, 0, 3, 5, 7]
    declared = "Affine a, const bool, float4 v, long long, const float4* __restrict__ p, double *o"
    module.kernel("mixed", declared)(1, 1, AFFINE.tobytes(), 1, [0] * 4, 9, None, out)
    assert out.numpy().tolist() == [3, 0.5, 1, 0, 9, -1]


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (
            0,
            lambda: np.array((3, 0.5), "f4,f8"),
            "has 16 bytes, and its value has 12; a record needs",
        ),
        (0, lambda: 3, "pass a NumPy scalar or record"),
        (1, lambda: 2, "2 does not fit argument 2 (`bool`)"),
        (1, lambda: DeviceArray(1), "does not fit argument 2"),
        (2, lambda: (1, 2, 3), "does not fit argument 3 (`float4`)"),
        (3, lambda: 1.5, "1.5 does not fit argument 4 (`long long`)"),
        (4, lambda: DeviceArray(6, "f4"), "(`float4 const*`) gets an array of 6 float32"),
        (4, lambda: DeviceArray(5, "f4")[1:], "aligned to 16 bytes"),
        (5, lambda: DeviceArray(6, "f4"), "argument 6 (`double*`) gets an array of 6 float32"),
        (5, lambda: DeviceArray(48), "gets an array of 48 uint8"),
        (5, lambda: DeviceArray((6, 2), "f8")[:, :1], "not contiguous"),
        (5, lambda: 4096, "must be a GPU array or None, not int"),
    ],
)
def test_a_wrong_argument_is_named(module, place, value, message):
    arguments = [AFFINE, True, (0,) * 4, 0, None, DeviceArray(6, float)]
    arguments[place] = value()
    with pytest.raises(InputError, match=re.escape(message)):
        module.kernel("mixed")(1, 1, *arguments)


def test_a_raw_pointer_passes_anything(module):
    memory = up(np.zeros(8, np.int32))
    module.kernel("fill(float*)")(1, 1, RawPointer(memory[2::2]))
    module.kernel("fill(int*)")(1, 1, RawPointer(memory.pointer + 4))
    assert memory.numpy()[:3].tolist() == [0, 1, np.float32(2).view("i4")]


def test_with_a_signature_too_a_cast_or_a_pitched_view_needs_a_raw_pointer(module):
    plain = module.kernel("plain", "float* out, float value, i64 offset")
    for array in DeviceArray(8), DeviceArray((2, 3), "f4")[:, :2], DeviceArray(8, "i4"):
        with pytest.raises(InputError, match=r"float\* out.*RawPointer"):
            plain(1, 1, array, 2.5, 0)
        plain(1, 1, RawPointer(array), 2.5, 0)
        assert array.raw().numpy()[:4].view("f4") == 2.5
    with pytest.raises(InputError, match="argument 3 of fir is `int`, not `float n`"):
        module.kernel("fir", "float* x, float* y, float n")


def test_extern_c_takes_numpy_scalars(module):
    plain, out = module.kernel("plain"), up(np.zeros(2, "f4"))
    plain(1, 1, out, np.float32(4), np.int64(1))
    assert out.numpy().tolist() == [0, 4]
    for value in 4.0, np.float64(4):
        with pytest.raises(InputError, match="argument 2 has 4 bytes"):
            plain(1, 1, out, value, np.int64(1))


def test_variables(module):
    x, y = up(np.arange(6, dtype="f4")), DeviceArray(4, "f4")
    module.set_variable("taps", np.array([1, 2, 4], ">f4"))
    module.kernel("fir")(1, 32, x, y, 4, stream=pyhough.Stream())
    assert_array_equal(y, 2 * np.correlate(x.numpy(), [1, 2, 4]))
    assert module.variable("launches", np.uint32).numpy().tolist() == [11]
    assert module.reloaded().variable("launches", np.uint32).numpy().tolist() == [10]
    with pytest.warns(Notice, match="bias has 8 bytes, and 1 int32 take 4"):
        module.set_variable("bias", np.int32(5))
    assert module.variable("demo::bias", "i4").numpy().tolist() == [5, 0]
    for bad, message in [
        (lambda: module.set_variable("taps", np.zeros(3)), "12 bytes, and 3 float64 take 24"),
        (lambda: module.set_variable("taps", [1.0]), "NumPy array"),
        (lambda: module.variable("taps", float), "no whole number of float64"),
        (lambda: module.variable("tap"), "it has demo::bias, further_cycles, launches, taps"),
    ]:
        with pytest.raises(InputError, match=message):
            bad()


def test_threads_launch_one_kernel_at_once(module):
    plain, out = module.kernel("plain", "float*, float, long"), DeviceArray(600, "f4")

    def launch(first):
        with pyhough.on_stream(pyhough.Stream()):
            for i in range(first, 600, 6):
                plain(1, 1, out, i, i)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(launch, range(6)))
    assert_array_equal(out, np.arange(600))


def test_emitted_c_has_the_variables_and_structs(module, tmp_path):
    module.set_variable("taps", np.float32([1, 2, 4]))
    with debug.emit_c(tmp_path):
        y, out = DeviceArray(4, "f4"), DeviceArray(6, float)
        module.kernel("fir")(1, 32, up(np.arange(6, dtype="f4")), y, 4)
        module.kernel("mixed")(1, 1, AFFINE, True, (1, 2, 3, 4), 5, None, out)
        y.numpy(), out.numpy()
    command = ["make", "-s", "-C", tmp_path, "run", f"CUDA_INCLUDE={cuda_include()}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr, done.stdout.count("matches")) == (0, "", 2)


@pytest.mark.gpu
def test_other_libraries_arrays_and_ptx_variables(module, tmp_path):
    cupy, torch = pytest.importorskip("cupy"), pytest.importorskip("torch")
    ptx = tmp_path / "kernels.ptx"
    subprocess.run(["nvcc", "-ptx", "-o", ptx, KERNELS], check=True)
    loaded = Module(ptx)
    loaded.set_variable("demo::bias", np.int32([0, 1]))
    for values in cupy.ones(4, "f4"), torch.ones(4, device="cuda"):
        loaded.kernel("scale<float, 1>")(1, 4, values, 2, 4)
        assert values.tolist() == [3] * 4
        with pytest.raises(InputError, match="not contiguous"):
            loaded.kernel("scale<float, 1>")(1, 4, values[::2], 2, 2)
