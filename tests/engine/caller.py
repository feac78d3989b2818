"""A caller's own GPU work, made straight through the driver, and libraries that it might use.

On a GPU, `stall` keeps a stream busy. The stand-in leaves all work queued until it is needed.
"""

import sys
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

import pyhough
from pyhough.arrays.libraries import stream_handle
from pyhough.driver.calls import call, cu
from pyhough.driver.streams import is_idle
from pyhough.engine import library
from pyhough.kernels import libdebug


def driver(name, *arguments):
    with pyhough.Device():
        return call(getattr(cu, name), *arguments)


def stall(stream, cycles=20_000_000):
    with pyhough.Device() as device:
        idle = library.launch_of(libdebug.EXPORTS["idle"], device, 1, 1, 0, [cycles])
        idle.issue(stream_handle(stream))


def is_busy(stream):
    with pyhough.Device():
        return not is_idle(stream_handle(stream))


def copy(target, source, stream):
    """pyhough does not hear of this."""
    pointers = (a if isinstance(a, int) else a.pointer for a in (target, source))
    driver("cuMemcpyDtoDAsync", *pointers, target.nbytes, stream_handle(stream))


def zeros_like(values):
    return pyhough.DeviceArray.from_host(np.zeros(values.shape, values.dtype))


def read(array, stream):
    """Its values as this stream sees them, with no wait for any other."""
    host = np.empty(array.shape, array.dtype)
    handle = stream_handle(stream)
    driver("cuMemcpyDtoHAsync", host.ctypes.data, array.pointer, host.nbytes, handle)
    driver("cuStreamSynchronize", handle)
    return host


class Foreign:
    """An array of some other library."""

    def __init__(self, array, stream=None):
        self.array = array
        self.__cuda_array_interface__ = {
            "data": (array.pointer, False),
            "shape": array.shape,
            "typestr": array.dtype.str,
            "stream": stream and stream_handle(stream),
        }


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def make_current(monkeypatch, library, stream):
    """As if the caller had loaded "torch" or "cupy", and were working in this stream."""
    handle = stream_handle(stream)
    cuda = SimpleNamespace(
        is_initialized=lambda: True,
        current_stream=lambda index: SimpleNamespace(cuda_stream=handle),
        get_current_stream=lambda index: SimpleNamespace(ptr=handle),
    )
    monkeypatch.setitem(sys.modules, library, SimpleNamespace(cuda=cuda))


class Graph:
    """`with graph.capture():` records the stream's work, in the strictest mode."""

    def __init__(self):
        self.stream = pyhough.Stream()

    @contextmanager
    def capture(self):
        driver("cuStreamBeginCapture", self.stream.handle, cu.CUstreamCaptureMode(0))
        try:
            yield
        finally:
            graph = driver("cuStreamEndCapture", self.stream.handle)
            self.ready = driver("cuGraphInstantiate", graph, 0)
            driver("cuGraphDestroy", graph)

    def launch(self):
        driver("cuGraphLaunch", self.ready, self.stream.handle)
        self.stream.synchronize()

    def destroy(self):
        driver("cuGraphExecDestroy", self.ready)
