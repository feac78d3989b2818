"""DLPack and the array interface, with no other library."""

import gc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyhough
from pyhough import DeviceArray
from pyhough.driver.streams import LEGACY
from tests.engine import caller
from tests.engine.caller import OnlyDLPack
from tests.helpers import SCENE


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "f2", "f8", "c8"])
@pytest.mark.parametrize("part", [np.s_[:], np.s_[1:, ::2, 1], np.s_[:0], np.s_[3:2:-1]])
def test_a_round_trip(dtype, part):
    there = DeviceArray.from_host(SCENE.astype(dtype))[part]
    back = DeviceArray.view(OnlyDLPack(there))
    assert back.dtype == dtype and (back.pointer == there.pointer or not back.size)
    assert_array_equal(back, SCENE.astype(dtype)[part])


def test_the_consumers_stream_waits_and_the_capsule_keeps_the_memory():
    stream = pyhough.Stream()
    caller.stall(LEGACY)
    result = pyhough.gray(OnlyDLPack(DeviceArray.from_host(SCENE)))
    capsule, slab = result.__dlpack__(stream=int(stream.handle)), result.slab
    assert_array_equal(caller.read(result, stream), SCENE[..., 0])
    del result
    gc.collect()
    assert slab.live
    del capsule
    assert not slab.live


def test_a_producer_from_before_version_1():
    class Old(OnlyDLPack):
        def __init__(self, array):
            self.__dlpack__ = lambda stream: array.__dlpack__(stream=stream)
            self.__dlpack_device__ = array.__dlpack_device__

    assert_array_equal(pyhough.gray(Old(DeviceArray.from_host(SCENE))), SCENE[..., 0])


def test_read_only_is_kept():
    there = DeviceArray((48, 64))
    there.writable = False
    with pytest.raises(pyhough.InputError, match="read-only"):
        pyhough.gray(SCENE, out=OnlyDLPack(there))


def test_a_view_that_a_consumer_cannot_take():
    flipped = DeviceArray.from_host(SCENE)[::-1]
    with pytest.raises(BufferError, match="negative stride"):
        flipped.__dlpack__()
    strides = flipped.__cuda_array_interface__["strides"]
    assert list(strides) == [-192, 3, 1]
    with pytest.raises(pyhough.InputError, match="negative stride"):
        strides[0]


def test_any_gpu_array_can_be_written(tmp_path):
    there = DeviceArray.from_host(SCENE)
    for array in OnlyDLPack(there), caller.Foreign(there):
        pyhough.write_image(tmp_path / "a.png", array)
        assert_array_equal(pyhough.read_image(tmp_path / "a.png"), SCENE)
    assert_array_equal(np.from_dlpack(there, device="cpu"), SCENE)
