"""The driver layer and the low-level API."""

import importlib
import shutil
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from pyhough import DeviceArray, InputError, Module
from pyhough.arrays import copies
from pyhough.engine import library
from tests.engine.caller import Foreign, OnlyDLPack
from tests.helpers import PROBES, ROOT, SAXPY, own_kernel, python

WIDTHS = "i8 a, u16 b, i64 c, double d, double* out"
EVERY_JOB = """
import numpy as np
from tests.helpers import SCENE, assert_same
from tests.samples import JOBS
for job in JOBS.values():
    for _ in range(2):
        assert_same(job(SCENE, device=0), job(SCENE, device="cpu"))
"""


@pytest.mark.parametrize("path", sorted(ROOT.glob("cuda/lib*.cu")), ids=lambda path: path.stem)
def test_every_built_kernel_is_declared_with_its_signature(path):
    declared = importlib.import_module(f"pyhough.kernels.{path.stem}")
    for name in declared.EXPORTS:
        kernel = own_kernel(declared, name)
        assert kernel.parameters.sizes == kernel.parameter_sizes, name
    assert set(kernel.module.kernel_names()) == set(declared.EXPORTS)


def test_a_kernel_of_your_own():
    saxpy = Module(SAXPY).kernel("saxpy", "float a, const float* x, float* y, u32 count")
    x, y = (DeviceArray.from_host(np.arange(100, dtype="f4")) for _ in "xy")
    saxpy(2, 64, 2.0, x, y, 100, stream=pyhough.Stream())
    assert_array_equal(y, 3 * np.arange(100))


def test_arguments_of_each_width():
    out = DeviceArray(4, float)
    Module(PROBES).kernel("widths", WIDTHS)(1, 1, -128, 65535, -(2**40), 0.1, out)
    assert out.numpy().tolist() == [-128, 65535, -(2**40), 0.1]


@pytest.mark.parametrize(
    ("shape", "arguments", "message"),
    [
        ((1, 1), (128, 0, 0, 0, None), "128 does not fit argument 1 .`i8 a`"),
        ((1, 1), (0, -1, 0, 0, None), "u16 b"),
        ((1, 1), (0, 0, 1.5, 0, None), "i64 c"),
        ((1, 1), (0, 0, 0, 0, np.zeros(4)), "out`. must be a GPU array"),
        ((1, 1), (0, 0), "takes 5 arguments, not 2"),
        ((1.5, 1), (), "grid must be"),
        (((1, 70000), 1), (), "grid must be"),
        ((1, (64, 64)), (), "1024 threads at most"),
    ],
)
def test_a_bad_launch_is_refused(shape, arguments, message):
    with pytest.raises(InputError, match=message):
        Module(PROBES).kernel("widths", WIDTHS)(*shape, *arguments)


def test_a_wrong_name_or_signature():
    with pytest.raises(InputError, match="it has poke, slowFill, widths"):
        Module(PROBES).kernel("pok")
    with pytest.raises(InputError, match="argument 2 of poke has 8 bytes"):
        Module(PROBES).kernel("poke", "u8* buffer, i32 offset")


def test_views_and_copies(rng):
    values = rng.integers(0, 999, (5, 7, 3)).astype(">i4")
    there = DeviceArray.from_host(values.T).T
    for part in np.s_[:], np.s_[::-2, 1:, 0], np.s_[4, 6, 2], np.s_[..., None], np.s_[3:1]:
        assert_array_equal(there[part].numpy(), values[part])
    assert_array_equal(DeviceArray.view(there[1:]), values[1:])


def test_length_reshape_and_upload_in_place(rng):
    values = rng.integers(0, 999, (4, 6), np.int32)
    there = DeviceArray.from_host(values)
    assert len(there) == 4 and [row.numpy().tolist() for row in there] == values.tolist()
    assert_array_equal(there.reshape(-1, 2, 3), values.reshape(4, 2, 3))
    assert_array_equal(there[:, ::2].reshape((12,)), values[:, ::2].ravel())
    there.reshape(8, 3)[2].upload(np.arange(3, dtype=">i4"))
    values[1, :3] = range(3)
    assert_array_equal(there, values)
    for bad, message in [
        (lambda: there.T.reshape(24), "cannot take that shape"),
        (lambda: there.reshape(5, 5), "cannot take that shape"),
        (lambda: there.upload(values.astype(float)), "host array .* float64"),
        (lambda: there[:, :2].upload(values[:, :2]), "contiguous"),
    ]:
        with pytest.raises(InputError, match=message):
            bad()


def test_unsafe_copies_are_refused():
    there, frozen = DeviceArray((4, 4)), np.zeros((4, 4), np.uint8)
    frozen.flags.writeable = False
    for host in (
        np.zeros((4, 3), np.uint8),
        np.zeros((4, 4), np.uint8).T,
        np.zeros((4, 4)),
        frozen,
    ):
        with pytest.raises(InputError):
            copies.Copier(there.device, 1).download(there, host)


def test_a_missing_gpu_lists_those_there_are():
    with pytest.raises(InputError, match=r"no GPU 99; this machine has 0 \(.+\)"):
        pyhough.gray(np.zeros((2, 2)), device=99)


@pytest.mark.spawns
def test_no_gpu_gives_the_reference_and_one_warning():
    code = """
import pyhough
print(pyhough.count_nonzero([1, 2]), pyhough.gray([[3]]), pyhough.devices())
pyhough.count_nonzero([1], device=0)
"""
    done = python("-W", "always", "-c", code, STANDIN_GPUS=0, CUDA_VISIBLE_DEVICES="")
    assert done.stdout == "2 [[3]] []\n" and done.stderr.count("NumPy reference") == 1
    assert "NoGpuError: no GPU was found" in done.stderr


@pytest.mark.standin
def test_a_small_card_runs_everything():
    wide = """
import pyhough
rng = np.random.default_rng(0)
mask, image = rng.random((9, 20000)) < 0.01, rng.integers(0, 255, (5, 40), np.uint8)
for job in (
    lambda **k: pyhough.distance_transform(mask, **k),
    lambda **k: pyhough.hough_accumulator(mask, 1, 0.4, **k)[0],
    lambda **k: pyhough.stereo(image, image[::-1], 512, precision="float32", iterations=1, **k),
    lambda **k: pyhough.find_lines(mask[:, :1990].repeat(3, 0), **k),
):
    np.testing.assert_array_equal(job(), job(device="cpu"))
"""
    card = {"STANDIN_SHARED": 65536, "STANDIN_MULTIPROCESSORS": 1, "STANDIN_CAPABILITY": 75}
    done = python("-c", EVERY_JOB + wide, **card)
    assert done.returncode == 0, done.stderr


@pytest.mark.spawns
def test_ptx_serves_when_no_cubin_loads(tmp_path):
    shutil.copytree(library.BUILT / "compute_75", tmp_path / "compute_75")
    (tmp_path / "libhough.cubin").write_bytes(b"for another GPU" * 99)
    code = f"""
import pyhough
with pyhough.debug.cubins({str(tmp_path)!r}):
    exec({EVERY_JOB!r})
    from tests.helpers import own_kernel
    print(own_kernel(pyhough.kernels.libhough, "sobel").module.path.name)
"""
    done = python("-c", code)
    assert done.stdout == "libhough.ptx\n", done.stderr


@pytest.mark.standin
def test_the_nearest_cubin_is_chosen(tmp_path, monkeypatch):
    for folder in ("sm_75", "sm_80", "sm_90"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "libhough.cubin").touch()
    monkeypatch.setattr(pyhough.Device(), "capability", (8, 9))
    with pyhough.debug.cubins(tmp_path):
        assert library.candidates(pyhough.Device(), "libhough") == [
            tmp_path / "sm_80/libhough.cubin"
        ]


def test_no_error_is_of_two_kinds():
    kinds = [each for each in vars(pyhough.errors).values() if isinstance(each, type)]
    assert not [k for k in kinds if issubclass(k, InputError) and issubclass(k, pyhough.CudaError)]


def test_from_host_says_what_to_do_with_a_gpu_array():
    with pytest.raises(InputError, match=r"DeviceArray\.view"):
        DeviceArray.from_host(Foreign(DeviceArray(4)))


def test_dlpack_copies_on_request():
    class Copying(OnlyDLPack):
        def __init__(self, array):
            super().__init__(array)
            self.__dlpack__ = partial(array.__dlpack__, copy=True)

    values = np.arange(24, dtype="f4").reshape(4, 6)
    array = DeviceArray.from_host(values)
    copy = DeviceArray.view(Copying(array[1:, ::2]))
    array.upload(0 * values)
    assert_array_equal(copy, values[1:, ::2])
