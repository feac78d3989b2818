"""The benchmark's rows for pyhough/jobs/distance."""

from functools import partial

import cv2
import numpy as np
from numpy.testing import assert_array_equal

import pyhough
from benchmarks import clocks, peers, workloads
from benchmarks.rows import Row, batch, checked_filter, upload


def distance(mask, ragged=False):
    background = (mask[:, ragged:] == 0).astype(np.uint8)
    opencv = peers.keeping(cv2.distanceTransform, background, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    others = opencv, peers.npp_distance, peers.cupy_distance
    return checked_filter(pyhough.distance_transform, mask, opencv(), *others, ragged, rtol=1e-5)


def tiles(stack):
    def opencv(mask):
        return cv2.distanceTransform(~mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)

    return batch(pyhough.distance_transform, stack, clocks.gpu, opencv)


def checked(values, cupy=None, **options):
    """Against the reference, on a corner that holds the nearest sites of its own inner part."""
    transform = partial(pyhough.distance_transform, volume=values.ndim == 3, **options)
    corner, inner = (np.s_[:side,] * values.ndim for side in (160, 30))
    there = upload(values)
    out = transform(there)
    assert_array_equal(out[inner], transform(values[corner], device="cpu")[inner])
    return Row(clocks.gpu, partial(transform, there, out=out), cupy=cupy and partial(cupy, there))


def one_site(shape):
    sites = np.zeros(shape, bool)
    sites[0, 0, 0] = True
    return sites


def labels(shape):
    """Cells that touch, with one in eight as background."""
    coarse = np.random.default_rng(0).integers(0, 8, [side // 20 + 1 for side in shape], np.int32)
    return coarse[np.ix_(*(np.arange(side) // 20 for side in shape))]


def rows(path, folder):
    found = {
        "distance 4K": lambda: distance(workloads.mask(path, "4K")),
        "distance 4K ragged": lambda: distance(workloads.mask(path, "4K"), ragged=True),
        "distance 8192²": lambda: distance(workloads.mask(path, "8192²")),
        "distance tiles": lambda: tiles(workloads.tiles(path)),
    }
    for kind in ("sparse", "corner", "diagonal", "ring"):
        found[f"distance 4K {kind}"] = lambda k=kind: distance(workloads.sites(k, "4K"))
    cube, volume = (256,) * 3, workloads.volume
    return found | {
        "distance 4K signed": lambda: checked(workloads.mask(path, "4K"), signed=True),
        "distance 4K labels": lambda: checked(labels(workloads.SIZES["4K"]), to="other_label"),
        "distance 256³": lambda: checked(volume(cube), peers.cupy_distance),
        "distance 512³": lambda: checked(volume((512,) * 3), peers.cupy_distance),
        "distance 256³ signed": lambda: checked(volume(cube), signed=True),
        "distance 256³ labels": lambda: checked(labels(cube), to="other_label"),
        "distance 256³ spaced": lambda: checked(volume(cube), sampling=(2, 1, 1)),
        "distance 256³ corner": lambda: checked(one_site(cube)),
        "distance 4×2048×2048": lambda: checked(volume((4, 2048, 2048))),
        "distance 2048×2048×4": lambda: checked(volume((2048, 2048, 4))),
        "distance 16384×32×32": lambda: checked(volume((16384, 32, 32))),
        "distance 32×32×16384": lambda: checked(volume((32, 32, 16384))),
    }
