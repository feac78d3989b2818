"""CuPy's and PyTorch's arrays and streams, behind a producer that is still running."""

import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from tests.helpers import JOBS, ROOT, SCENE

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
            found = torch.as_tensor(pyhough.gray(image, stream=stream), device="cuda")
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
