"""Jobs, options, sizes and streams at random, each result against the reference.

PYHOUGH_SOAK sets the number of calls for each seed.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
import pytest

import pyhough
from pyhough import DeviceArray, Stream
from pyhough.driver.streams import LEGACY
from tests.conftest import STANDIN
from tests.engine import caller
from tests.helpers import assert_same, ink, laid_out, paper
from tests.samples import JOBS

CALLS = int(os.environ.get("PYHOUGH_SOAK", 60 if STANDIN else 1500))
SHAPES = [(11, 60), (33, 41), (48, 64)] + [(90, 131), (200, 307)] * (not STANDIN)


def stereo(image, **options):
    return pyhough.stereo(image[:, :-3], image[:, 3:], **options)


VARIANTS = JOBS | {
    "edges": partial(pyhough.edges, threshold=0.05),
    "squares": partial(pyhough.distance_transform, edge_threshold=0.05, squared=True),
    "hough": lambda image, **k: pyhough.hough_lines(pyhough.edges(image, **k), 1, 0.1, 8, **k),
    "sized": lambda image, **k: pyhough.sobel_gradients(image, size=5, **k)[0],
    "signed": partial(pyhough.distance_transform, edge_threshold=0.05, signed=True),
    "gaps": lambda image, **k: pyhough.find_lines(image, max_gap=3, region=image[..., 0], **k),
    "straightened": pyhough.deskew,
    "checked": partial(stereo, disparities=16, check=True, subpixel=True),
    "windows": partial(stereo, disparities=40, preset="fast", min_disparity=-4),
    "aligned": partial(stereo, disparities=8, align=True, levels=2),
    "single": partial(stereo, disparities=20, preset="classic", iterations=[3, 1, 2], sigma=1),
}


@cache
def scene(shape, number):
    return np.stack([paper(ink(shape, 40 * number, (20, 6), 3), noise=3 + c) for c in range(3)], -1)


@cache
def expected(name, shape, number):
    return VARIANTS[name](scene(shape, number), device="cpu")


def soak(seed):
    rng, streams, pending = np.random.default_rng(seed), [Stream() for _ in range(3)], []

    def pick(choices):
        return choices[rng.integers(len(choices))]

    for _ in range(CALLS):
        case = pick(list(VARIANTS)), pick(SHAPES), pick(range(3))
        image = laid_out(scene(*case[1:]), pick(["host", "packed", "packed", "offset", "flipped"]))
        home, named = pick([None, None, *streams]), pick([None, None, None, *streams])
        if rng.random() < 0.3:
            caller.stall(pick([LEGACY, *streams]), 300_000)
        with pyhough.on_stream(home):
            found = VARIANTS[case[0]](image, stream=named)
            if isinstance(found, DeviceArray) and rng.random() < 0.3:
                found.__dlpack__()  # its memory now goes back the cautious way
        pending += [(found, case)] * (rng.random() < 0.9)
        while len(pending) > rng.integers(12):
            found, case = pending.pop(rng.integers(len(pending)))
            with pyhough.on_stream(pick([None, *streams])):
                assert_same(found, expected(*case))
        if rng.random() < 0.05:
            streams[rng.integers(3)] = Stream()
        if rng.random() < 0.01:
            pyhough.release_memory()


@pytest.mark.parametrize(("seed", "limit"), [(0, None), (1, 300_000)])
def test_one_thread(seed, limit, cache_limit):
    cache_limit(limit)
    soak(seed)


def test_three_threads():
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(soak, range(2, 5)))
