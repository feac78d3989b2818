"""Every launch fits smaller cards, at sizes up to the limits. The launches are planned, not run."""

import math
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import pytest

import pyhough
from pyhough.arrays.allocator import Slab
from pyhough.driver.launch import dim3
from pyhough.engine import execute, library
from pyhough.toolchain import binaries

# Multiprocessors, threads on each, and shared bytes for a block.
CARDS = {
    "T4": (40, 1024, 64 << 10),
    "RTX 4090": (128, 1536, 99 << 10),
    "AGX Orin": (16, 1536, 163 << 10),
    "Orin Nano": (4, 1536, 163 << 10),
}
IMAGES = (1, 1), (256, 256), (1080, 1920), (2160, 3840), (8192, 8192), (8192, 32768), (32768, 8192)
IMAGES += (130, 1999), (300, 15800), (300, 16384), (200, 25100), (2, 32768), (32768, 2)
VOLUMES = (256,) * 3, (1290,) * 3, (2, 32767, 32768), (32768, 32767, 2), (4, 16200, 8100), (1, 1, 1)

distance, stereo = pyhough.distance_transform, lambda image, **k: pyhough.stereo(image, image, **k)
DISTANCES = [
    partial(distance, **options)
    for options in ({}, {"signed": True}, {"return_indices": True}, {"sampling": 2})
]
CALLS = [
    *DISTANCES,
    pyhough.find_lines,
    partial(pyhough.find_lines, min_distance=1),
    pyhough.hough_lines,
    partial(pyhough.hough_lines, rho=0.2, max_lines=9),
    pyhough.find_segments,
    pyhough.find_circles,
    pyhough.page_skew,
    partial(pyhough.deskew, angle=3),
    pyhough.canny,
    partial(pyhough.canny, size=7),
    pyhough.sobel,
    partial(pyhough.sobel_gradients, size=5),
    pyhough.count_nonzero,
    partial(pyhough.depth, focal=1, baseline=1),
    partial(stereo, disparities=512, subpixel=True, align=True, return_confidence=True),
    partial(stereo, disparities=512, preset="classic"),
    partial(stereo, disparities=512, precision="float32"),
]


@cache
def kernels_of(name):
    """Of this GPU's build. Static shared memory is the same in all."""
    return binaries.read(library.candidates(pyhough.Device(), name)[0]).kernels


def outline(shape, dtype=np.uint8):
    """An array of any size, with no memory behind it."""
    slab = Slab(pyhough.Device(), "outline", 0)
    slab.pointer = 1 << 56
    return pyhough.DeviceArray.over(slab, tuple(np.atleast_1d(shape).tolist()), np.dtype(dtype))


class PlannedError(Exception):
    """Ends a call whose launches have all been checked."""


class CheckingQueue:
    def __init__(self, card):
        multiprocessors, threads, shared = CARDS[card]
        self.device = SimpleNamespace(
            multiprocessors=multiprocessors,
            shared_per_block=shared,
            resident_blocks=lambda size: multiprocessors * (threads // size),
        )
        self.launches = 0

    def scratch(self, name, shape, dtype):
        return outline(shape, dtype)

    def table(self, name, values):
        return outline(values.shape, values.dtype)

    def wants(self, *_):
        return False

    zero = stage = wants

    def launch(self, export, grid, block, shared, arguments):
        kernel, grid = kernels_of(export.library)[export.name], dim3(grid)
        assert kernel.shared + shared <= self.device.shared_per_block, export.name
        assert 1 <= math.prod(dim3(block)) <= kernel.max_block, export.name
        assert min(grid) >= 1 and grid[0] < 2**31 and max(grid[1:]) <= 65535, export.name
        self.launches += 1

    def plan(self, device, request, outputs, targets, on_gpu):
        count = len(request.inputs[0]) if request.batch else 1
        results = [outline(shape, dtype) for _, shape, dtype in outputs]
        if report := request.job.report:
            size = report.size(count, *request.settings)
            results = [outline((count, size) if request.batch else size)]
        request.on_gpu(request.job.enqueue, self, request.inputs, results)
        raise PlannedError


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.filterwarnings("ignore:the range")
def test_launches_fit(card, monkeypatch):
    queue = CheckingQueue(card)
    monkeypatch.setattr(execute, "_on_gpu", queue.plan)
    cases = [(call, shape) for call in CALLS for shape in IMAGES]
    cases += [(partial(call, volume=True), shape) for call in DISTANCES for shape in VOLUMES]
    for call in pyhough.hough_lines, pyhough.canny, pyhough.count_nonzero, *DISTANCES:
        cases += [(partial(call, batch=True), (999, side, side)) for side in (64, 170, 256, 600)]
    for call, shape in cases:
        with pytest.raises(PlannedError):
            call(outline(shape))
    assert queue.launches > len(cases)
