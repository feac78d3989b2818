"""Prints the table of docs/jobs/circles.md: the 24 coins, found by pyhough and by OpenCV."""

import cv2
import numpy as np

import pyhough
from benchmarks.workloads import DATA


def opencv(gray):
    """`HOUGH_GRADIENT_ALT`, at the setting that did best on labelled photos."""
    found = cv2.HoughCircles(gray, cv2.HOUGH_GRADIENT_ALT, 1.5, 10, param1=300, param2=0.9)
    return [] if found is None else found[0]


def ours(gray):
    return [circle[:3] for circle in pyhough.find_circles(gray, concentric=False).tolist()]


def counts(found, coins):
    """Count a coin as found if a circle's centre and radius are within a fifth of its radius."""
    offsets = np.reshape(found, (-1, 1, 3)) - coins
    near = np.hypot(offsets[..., 0], offsets[..., 1]) + abs(offsets[..., 2]) < coins[:, 2] / 5
    return f"{near.any(0).sum()} and {len(found) - near.any(0).sum()}"


def main():
    photo, gravel = (pyhough.read_image(DATA / name) for name in ("coins.png", "gravel.png"))
    coins = np.array(ours(photo))
    noise = np.random.default_rng(0).normal(0, 20, photo.shape)
    cases = {
        "The photo": (photo, coins),
        "With noise of 20 levels": ((photo + noise).clip(0, 255).astype(np.uint8), coins),
        "At a quarter of the contrast": (photo // 4, coins),
        "Enlarged three times": (
            cv2.resize(photo, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC),
            3 * coins,
        ),
        "Gravel, which has none": (gravel, coins[:0]),
    }
    print("| Coins found, and other circles | pyhough | OpenCV |\n|---|--:|--:|")
    for name, (gray, truth) in cases.items():
        print(f"| {name} | {counts(ours(gray), truth)} | {counts(opencv(gray), truth)} |")


if __name__ == "__main__":
    main()
