"""The refined detector beside OpenCV and scikit-image: accuracy, and a picture of all three."""

import cv2
import matplotlib.pyplot as plt
import numpy as np
from skimage import feature, transform

import pyhough
from benchmarks.workloads import DATA
from pyhough.jobs.records import spanning

DOCS = DATA.parent / "docs"


def with_opencv(gray):
    """Canny at 50 and 150, then the peaks above half the strongest."""
    found = cv2.HoughLinesWithAccumulator(cv2.Canny(gray, 50, 150), 1, np.pi / 180, 20).reshape(
        -1, 3
    )
    return spanning(*found[found[:, 2] > found[0, 2] / 2].T, *gray.shape)


def with_scikit_image(gray):
    """Find lines with scikit-image's defaults, which also keep peaks above half the strongest."""
    votes, theta, rho = transform.hough_line_peaks(*transform.hough_line(feature.canny(gray)))
    return spanning(rho, theta, votes, *gray.shape)


DETECTORS = {
    "pyhough": pyhough.find_lines,
    "OpenCV": with_opencv,
    "scikit-image": with_scikit_image,
}


def synthetic_lines(count):
    """Antialiased steps and 3 px strokes in turn, with a contrast of 140 and noise of 3."""
    rng, (y, x) = np.random.default_rng(0), np.mgrid[:480, :640]
    for number in range(count):
        theta, point = rng.uniform(0, np.pi), rng.uniform((220, 160), (420, 320))
        away = (x - point[0]) * np.cos(theta) + (y - point[1]) * np.sin(theta)
        ink = np.clip((1.5 - abs(away) if number % 2 else away) + 0.5, 0, 1)
        yield np.rint(200 - 140 * ink + rng.normal(0, 3, ink.shape)).astype(np.uint8), theta, point


def print_accuracy():
    print("| | Lines reported for one | Angle error | Position error |\n|---|--:|--:|--:|")
    for name, detect in DETECTORS.items():
        rows = []
        for image, theta, point in synthetic_lines(100):
            lines = detect(image)
            found, rho = float(lines["theta"][0]), float(lines["rho"][0])
            turn = abs((np.degrees(found - theta) + 90) % 180 - 90)
            rows.append((len(lines), turn, abs(point @ (np.cos(found), np.sin(found)) - rho)))
        print("| {} | {:.2f} | {:.4f}° | {:.3f} px |".format(name, *np.mean(rows, 0)))


def save_row(name, panels):
    ratios = [picture.shape[1] / picture.shape[0] for picture in panels.values()]
    size = 14, 14 / sum(ratios) + 0.35
    figure, axes = plt.subplots(
        1, len(panels), figsize=size, width_ratios=ratios, layout="constrained"
    )
    for axis, (title, picture) in zip(axes, panels.items(), strict=True):
        axis.imshow(picture, cmap="gray")
        axis.set(title=title, xticks=[], yticks=[])
    figure.savefig(DOCS / name, dpi=100, pil_kwargs={"quality": 85})


def save_comparison():
    rocket = pyhough.read_image(DATA / "rocket.jpg")
    found = {name: detect(pyhough.gray(rocket)) for name, detect in DETECTORS.items()}
    save_row(
        "comparison.jpg",
        {f"{n}: {len(v)} lines": pyhough.draw_lines(rocket, v) for n, v in found.items()},
    )


if __name__ == "__main__":
    print_accuracy()
    save_comparison()
