"""CuPy's and PyTorch's arrays and streams, behind a producer that is still running."""

import importlib.util
import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from tests.engine import caller
from tests.engine.caller import OnlyDLPack
from tests.helpers import ROOT, SCENE, python
from tests.samples import JOBS

pytestmark = pytest.mark.gpu


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def slow_fill(cupy):
    kernel = cupy.RawModule(path=str(ROOT / "build/probes.ptx")).get_function("slowFill")
    return lambda array, value: kernel(
        (1,), (256,), (array, np.uint32(array.size), np.uint8(value))
    )


@pytest.mark.parametrize("name", JOBS)
def test_strided_views_cross_no_host(cupy, torch, name):
    want = JOBS[name](SCENE[2:, ::2])
    planar = torch.as_tensor(SCENE).cuda().permute(2, 0, 1).contiguous().permute(1, 2, 0)
    for image in (cupy.asarray(SCENE), planar):
        with pyhough.debug.trace(log := io.StringIO()):
            found = JOBS[name](image[2:, ::2])
        assert "h_image" not in log.getvalue()
        if isinstance(found, pyhough.DeviceArray):
            assert "DtoH" not in log.getvalue()
            tensor = torch.as_tensor(found, device="cuda")
            assert tensor.data_ptr() == cupy.asarray(found).data.ptr == found.pointer
        assert_array_equal(found, want)


@pytest.mark.parametrize("named", [False, True])
def test_cupy_streams(cupy, slow_fill, named):
    image, out = cupy.zeros((2, 64, 64), np.uint8)
    for value in (1, 2, 3):  # the first also loads kernels, which waits for the GPU
        with cupy.cuda.Stream(non_blocking=True) as stream:
            slow_fill(image, value)
            pyhough.gray(image, out=out, stream=pyhough.Stream() if named else None)
            assert value == 1 or not stream.done
            total = out.sum()
            image.fill(0)
            assert int(total) == value * 64 * 64


@pytest.mark.parametrize("side_stream", [False, True])
def test_torch_streams(torch, side_stream):
    image = torch.zeros((64, 64), dtype=torch.uint8, device="cuda")
    stream = torch.cuda.Stream() if side_stream else None
    torch.cuda.synchronize()
    for value in (1, 2, 3):
        with torch.cuda.stream(stream):
            torch.cuda._sleep(100_000_000)
            image.fill_(value)
            found = torch.as_tensor(pyhough.gray(image), device="cuda")
            assert value == 1 or not torch.cuda.current_stream().query()
            assert found.sum().item() == value * 64 * 64


def test_scratch_waits_for_an_earlier_call_that_is_still_queued(cupy, slow_fill):
    mask = cupy.zeros((64, 64), np.uint8)
    other = np.eye(64, dtype=np.uint8)
    for _ in range(3):
        mask.fill(0)
        slow_fill(mask, 1)
        pending = pyhough.distance_transform(mask)
        assert_array_equal(
            pyhough.distance_transform(other), pyhough.distance_transform(other, device="cpu")
        )
        assert not pending.numpy().any()


def test_a_tensor_that_cannot_be_shared(torch):
    with pytest.raises(pyhough.InputError, match="grad"):
        pyhough.gray(torch.zeros((4, 4), device="cuda", requires_grad=True))


def test_pytorchs_general_stream_type(torch):
    stream, image = torch.Stream(device="cuda"), torch.as_tensor(SCENE).cuda()
    assert_array_equal(pyhough.gray(image, stream=stream), SCENE[..., 0])
    with pytest.raises(pyhough.InputError, match="must be a CUDA stream"):
        pyhough.gray(image, stream=torch.Stream(device="cpu"))


def test_a_flipped_view_reaches_cupy_and_is_refused_by_pytorch(cupy, torch):
    flipped = pyhough.DeviceArray.from_host(SCENE)[::-1]
    assert_array_equal(cupy.asarray(flipped).get(), SCENE[::-1])
    for take in torch.as_tensor, torch.from_dlpack:
        with pytest.raises(pyhough.InputError, match="negative stride"):
            take(flipped)


def test_dlpack_on_a_side_stream(cupy, torch):
    source = torch.as_tensor(SCENE).cuda()
    late = torch.zeros_like(source)
    torch.cuda.synchronize()
    for _ in range(2):
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(40_000_000)
            late.copy_(source)
            result = pyhough.sobel(OnlyDLPack(late))
            late.zero_()
        with cupy.cuda.Stream(non_blocking=True):
            assert_array_equal(cupy.from_dlpack(result).get(), pyhough.sobel(SCENE))


@pytest.mark.spawns
def test_jax_both_ways():
    code = """
import jax, jax.numpy as jnp, numpy as np, pyhough, pytest
from tests.helpers import SCENE

@jax.jit
def slowly(image, work):
    for _ in range(30):
        work = work @ work
    return image + work[0, 0].astype(jnp.uint8)

for scene in SCENE, SCENE[::-1], SCENE[:, ::-1]:
    result = pyhough.sobel(slowly(jnp.asarray(scene), jnp.zeros((4096, 4096))))
    assert isinstance(result, pyhough.DeviceArray)
    assert np.array_equal(jnp.from_dlpack(result) + 0, pyhough.sobel(scene))
with pytest.raises(pyhough.InputError, match="read-only"):
    pyhough.sobel(SCENE, out=jnp.zeros((48, 64), jnp.uint8))
"""
    if not importlib.util.find_spec("jax"):
        pytest.skip("needs JAX")
    done = python("-c", code, XLA_PYTHON_CLIENT_PREALLOCATE="false")
    assert done.returncode == 0, done.stderr


@pytest.mark.spawns
@pytest.mark.parametrize("name", ["sobel", "accumulator", "distance", "stereo"])
def test_capture_by_pytorch_and_by_cupy(cupy, torch, name):
    image, graph = (
        torch.zeros(SCENE.shape, dtype=torch.uint8, device="cuda"),
        torch.cuda.CUDAGraph(),
    )
    with torch.cuda.graph(graph):
        doubled = torch.as_tensor(JOBS[name](image), device="cuda").float() * 2
        shared = torch.from_dlpack(JOBS[name](image)).clone()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        array = cupy.asarray(image)
        stream.begin_capture()
        result = JOBS[name](array)
        other = stream.end_capture()
    pyhough.release_memory()
    image.copy_(torch.as_tensor(SCENE))
    graph.replay(), other.launch()
    want = JOBS[name](SCENE)
    assert_array_equal(doubled.cpu(), 2.0 * want)
    assert_array_equal(shared.cpu(), want)
    assert_array_equal(result, want)


@pytest.mark.spawns
def test_the_training_example(torch):
    done = python(ROOT / "examples/boundary_loss.py")
    assert done.returncode == 0 and float(done.stdout.split()[-1]) > 0.85, done.stderr


@pytest.mark.parametrize("library", ["torch", "cupy"])
@pytest.mark.parametrize("alone", [False, True])
def test_a_dropped_input_lasts_until_a_side_stream_has_read_it(cupy, torch, library, alone):
    xp, where = (torch, {"device": "cuda"}) if library == "torch" else (cupy, {})
    first, side = xp.cuda.Stream(), xp.cuda.Stream()
    within = torch.cuda.stream if library == "torch" else lambda stream: stream
    for _ in range(3):
        with within(first):
            image = xp.asarray(SCENE, **where)
        torch.cuda.synchronize()
        caller.stall(side, 80_000_000)
        with within(side), pyhough.on_stream(side if alone else None):
            result = pyhough.sobel(image)
        del image
        with within(first):
            others = [xp.zeros(SCENE.shape, dtype=xp.uint8, **where) for _ in range(4)]
        assert_array_equal(result, pyhough.sobel(SCENE))
        del others


def test_a_side_streams_tensor_lasts_until_the_default_stream_has_read_it(torch):
    side = torch.cuda.Stream()
    for _ in range(3):
        with torch.cuda.stream(side):
            image = torch.as_tensor(SCENE).cuda()
        torch.cuda.synchronize()
        torch.cuda._sleep(80_000_000)
        result = pyhough.sobel(image)
        del image
        with torch.cuda.stream(side):
            others = [torch.zeros(SCENE.shape, dtype=torch.uint8, device="cuda") for _ in range(4)]
        assert_array_equal(result, pyhough.sobel(SCENE))
        del others


@pytest.mark.parametrize("form", ["bfloat16", "negated"])
@pytest.mark.parametrize("way", ["host", "current", "argument", "on_stream"])
def test_tensors_that_numpy_cannot_describe(torch, form, way):
    values, side = torch.as_tensor(SCENE[..., 0] / 256).float(), torch.cuda.Stream()
    source = values.bfloat16() if form == "bfloat16" else torch.complex(values, -values)
    source = source if way == "host" else source.cuda()
    for _ in range(2):
        late = torch.zeros_like(source)
        image = late if form == "bfloat16" else late.conj().imag
        torch.cuda.synchronize()
        with torch.cuda.stream(side if way != "current" else None):
            torch.cuda._sleep(40_000_000)
            late.copy_(source)
        with pyhough.on_stream(side if way == "on_stream" else None):
            found = pyhough.gray(image, stream=side if way == "argument" else None)
        assert_array_equal(found, pyhough.gray(values.numpy()))


def test_a_lazy_view_is_no_out_and_autograd_learns_of_one_that_is(torch):
    mask, out = torch.eye(8, device="cuda"), torch.zeros((8, 8), device="cuda")
    with pytest.raises(pyhough.InputError, match="resolve_neg"):
        pyhough.distance_transform(mask, out=torch.complex(out, out).conj().imag)
    loss = (torch.ones_like(out, requires_grad=True) * out).sum()
    pyhough.distance_transform(mask, out=out)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    with torch.inference_mode():
        assert pyhough.distance_transform(mask, out=torch.zeros_like(mask)).max() == out.max()


@pytest.mark.spawns
def test_an_array_of_another_context_is_ordered_both_ways():
    code = f"""
import ctypes, numpy as np, pyhough
from pyhough.driver.calls import call, cu

class Other:
    def __init__(self):
        self.pointer = int(call(cu.cuMemAlloc, 4096))
        self.__cuda_array_interface__ = dict(
            data=(self.pointer, False), shape=(64, 64), typestr="u1"
        )

pyhough.gray(pyhough.DeviceArray((64, 64)))
call(cu.cuCtxCreate, *[None] * (cu.CUDA_VERSION >= 13000), 0, 0)
module = call(cu.cuModuleLoad, {bytes(ROOT / "build/probes.ptx")!r})
slow_fill, image, out = call(cu.cuModuleGetFunction, module, b"slowFill"), Other(), Other()
types, host = (ctypes.c_void_p, ctypes.c_uint32, ctypes.c_uint8), np.empty(4096, np.uint8)
for value in 1, 2, 3:
    arguments = (image.pointer, 4096, value), types
    call(cu.cuLaunchKernel, slow_fill, 1, 1, 1, 256, 1, 1, 0, 0, arguments, 0)
    pyhough.gray(image, out=out)
    call(cu.cuMemcpyDtoH, host.ctypes.data, out.pointer, 4096)
    assert (host == value).all()
"""
    done = python("-c", code)
    assert done.returncode == 0, done.stderr
