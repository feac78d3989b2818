"""Canny: gradients, the peaks of their strength, and the groups of peaks with a strong pixel."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.jobs.edges.plan import TAPS, Canny
from pyhough.jobs.edges.reference import gradients_of_plane
from pyhough.kernels import libcanny as k
from pyhough.pictures import samples
from pyhough.pictures.pixels import as_pixels

Integers = NDArray[Any]
Mask = NDArray[np.bool_]


def _choose(gx: Integers, gy: Integers, canny: Canny) -> tuple[int, int]:
    height, width = gx.shape[:2]
    at = samples.places(height, width, samples.count(height, width))
    x, y = gx[at].astype(np.int64), gy[at].astype(np.int64)
    strengths = np.sqrt(x * x + y * y).astype(np.int64) if canny.is_l2 else abs(x) + abs(y)
    strengths = strengths.max(1)
    slope, smoothing = TAPS[canny.aperture]
    step_gain = sum(map(abs, slope)) // 2 * sum(smoothing)
    below = 1000 * np.bincount(4 * strengths // step_gain).cumsum()
    flat, strong, strongest = np.searchsorted(below, np.multiply([100, 990, 999], len(x))).tolist()
    noise = min(10 * flat, 6 * strongest // 10)
    high = max(4 * strong // 10, noise, k.LEAST_HIGH) * step_gain // 4
    return 2 * high // 5, high


def _peaks(gx: Integers, gy: Integers, strengths: Integers) -> Mask:
    (height, width), padded = gx.shape, np.pad(strengths, 1)

    def beside(dx: int, dy: int) -> Integers:
        return padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    run, rise = abs(gx), abs(gy) * 2**15
    across_x, across_y = rise < k.TANGENT * run, rise > (k.TANGENT + (2 << 15)) * run
    rising = np.maximum(beside(1, -1), beside(-1, 1))
    bar = np.where((gx ^ gy) < 0, rising, np.maximum(beside(-1, -1), beside(1, 1)))
    # Of two equal neighbours in a row or a column, the first is the peak.
    np.maximum(beside(-1, 0), beside(1, 0) - 1, out=bar, where=across_x)
    np.maximum(beside(0, -1), beside(0, 1) - 1, out=bar, where=across_y)
    return strengths > bar


def _roots(count: int, a: Integers, b: Integers) -> Integers:
    """Return the lowest node of each node's group, where a[i] and b[i] are joined."""
    roots = np.arange(count)
    while len(a):
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while ((higher := roots[roots]) != roots).any():
            roots = higher
        a, b = roots[a], roots[b]
        a, b = a[a != b], b[a != b]
    return roots


def _strong_groups(candidates: Mask, strong: Mask) -> Mask:
    """Keep the groups of candidates that hold a strong pixel, by a union-find over runs."""
    padded = np.pad(candidates, ((0, 1), (1, 1)))
    flat, pitch = padded.ravel(), padded.shape[1]
    runs = np.cumsum(np.diff(flat.view(np.int8), prepend=np.int8(0)) == 1, dtype=np.int32)
    pixels = np.flatnonzero(flat)
    below = pixels + pitch + np.array([[-1], [0], [1]])
    touch = flat[below]
    upper = np.broadcast_to(runs[pixels], below.shape)
    groups = _roots(int(runs[-1]) + 1, upper[touch], runs[below[touch]])[runs[pixels]]
    is_edge = np.zeros(int(runs[-1]) + 1, bool)
    is_edge[groups[strong[candidates]]] = True
    kept = np.zeros_like(candidates)
    kept[candidates] = is_edge[groups]
    return kept


def edges(image: NDArray[Any], canny: Canny) -> Any:
    planes = np.moveaxis(np.atleast_3d(as_pixels(image)), 2, 0).astype(np.int32)
    gx, gy = np.stack([gradients_of_plane(plane, canny.aperture) for plane in planes], 3)
    low, high = canny.thresholds or _choose(gx, gy, canny)
    if canny.aperture == 7:
        gx, gy = (np.rint(part / np.float32(16)).astype(np.int32) for part in (gx, gy))
    strengths = gx * gx + gy * gy if canny.is_l2 else abs(gx) + abs(gy)
    best = strengths.argmax(2, keepdims=True)
    gx, gy, strengths = (np.take_along_axis(part, best, 2)[..., 0] for part in (gx, gy, strengths))
    candidates = _peaks(gx, gy, strengths) & (strengths > canny.limit(low))
    strong = candidates & (strengths > canny.limit(high))
    observe.stage("candidates", lambda: candidates * np.uint8(127) + strong * np.uint8(128))
    mask = _strong_groups(candidates, strong) * np.uint8(255)
    return (mask, np.array([low, high], np.int32)) if canny.gives_thresholds else mask
