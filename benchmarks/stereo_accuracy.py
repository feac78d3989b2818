"""Stereo beside OpenCV's SGBM: the manual's table of bad pixels, and its pictures.

Each argument is a folder with left.png, right.png, a truth.png of 256 times the disparity, and a
meta.json that gives `disparities`.
"""

import json
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import pyhough
from benchmarks.accuracy import save_row
from benchmarks.workloads import Pair, pairs
from pyhough.jobs.rig import Rig, rectified_pair
from pyhough.jobs.stereo.reference_finish import filled
from pyhough.pictures.drawing import colour_map


def sgbm(left, right, disparities):
    """Run SGBM with the best of 96 settings, padded to the left edge, and with its holes filled."""
    count = -(-disparities // 16) * 16
    matcher = cv2.StereoSGBM_create(
        numDisparities=count,
        blockSize=5,
        P1=100,
        P2=400,
        disp12MaxDiff=1,
        preFilterCap=63,
        uniquenessRatio=15,
        speckleWindowSize=100,
        speckleRange=2,
        mode=cv2.STEREO_SGBM_MODE_HH,
    )
    views = (np.pad(pyhough.gray(view), ((0, 0), (count, 0)), "edge") for view in (left, right))
    found = matcher.compute(*views)[:, count:] / 16
    return filled(found, found >= 0)


METHODS = {
    "OpenCV SGBM": sgbm,
    "`classic`": partial(pyhough.stereo, preset="classic"),
    "`fast`": partial(pyhough.stereo, preset="fast"),
    "`accurate`": pyhough.stereo,
    "`accurate`, `subpixel`": partial(pyhough.stereo, subpixel=True),
}


def load(folder):
    left, right, truth = (pyhough.read_image(folder / f"{n}.png") for n in Pair._fields[:3])
    return Pair(
        left, right, truth / 256, json.loads((folder / "meta.json").read_text())["disparities"]
    )


def bad_pixels(found, pair):
    return 100 * np.mean(abs(found - pair.truth)[pair.truth > 0] > 1)


def print_accuracy(named):
    print(f"| | {' | '.join(named)} | Mean |\n|---|{'--:|' * (len(named) + 1)}")
    for name, solve in METHODS.items():
        bad = [bad_pixels(solve(p.left, p.right, p.disparities), p) for p in named.values()]
        print(f"| {name} | {' | '.join(f'{value:.1f}' for value in (*bad, np.mean(bad)))} |")


def from_the_side(points, colours, degrees):
    """Return a painter's picture of the cloud, turned about its upright axis."""
    x, y, z = (points - np.median(points, 0)).T
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    across, away = x * cos + z * sin, z * cos - x * sin
    scale, picture = 150 / np.std(across), np.full((500, 700, 3), 255, np.uint8)
    for i in np.argsort(-away):
        centre = round(200 + scale * across[i]), round(275 + scale * y[i])
        cv2.circle(picture, centre, 1, np.broadcast_to(colours[i], 3).tolist(), -1)
    return picture


def save_pictures():
    pair = pairs(None)["motorcycle"]
    panels = {"The left view": pair.left}
    for name in "OpenCV SGBM", "`accurate`":
        found = METHODS[name](pair.left, pair.right, pair.disparities)
        title = f"{name.strip('`')}: {bad_pixels(found, pair):.1f}% bad pixels"
        panels[title] = colour_map(found, pair.disparities - 1)
    save_row("jobs/stereo.jpg", panels)

    found, confidence = pyhough.stereo(*pair[:2], 64, subpixel=True, return_confidence=True)
    matrix = [[995, 0, 370], [0, 995, 249.5], [0, 0, 1]]
    points = Rig("the sample", rectified_pair(matrix, 0.193, 31)).points(found)
    kept = confidence >= 128
    panels = {
        "Depth": colour_map(points[..., 2] - points[..., 2].min()),
        "Confidence": confidence,
        "The cloud, turned by 25°": from_the_side(points[kept], pair.left[kept], 25),
    }
    save_row("jobs/depth.jpg", panels)


if __name__ == "__main__":
    folders = list(map(Path, sys.argv[1:]))
    print_accuracy({folder.name: load(folder) for folder in folders} or pairs(None))
    save_pictures()
