"""Draws the manual's pictures of edges, segments, circles, pages and distances."""

import numpy as np
from PIL import Image

import pyhough
from benchmarks import workloads
from benchmarks.workloads import DATA
from pyhough.files import pictures

DOCS, HEIGHT, GAP = DATA.with_name("docs") / "jobs", 360, 8


def side_by_side(name, *panels):
    parts = []
    for panel in panels:
        picture = Image.fromarray(panel).convert("RGB")
        size = round(picture.width * HEIGHT / picture.height), HEIGHT
        parts += [
            np.array(picture.resize(size, Image.Resampling.LANCZOS)),
            np.full((HEIGHT, GAP, 3), 128, np.uint8),
        ]
    Image.fromarray(np.hstack(parts[:-1])).save(DOCS / f"{name}.jpg", quality=80, optimize=True)


def main():
    camera, bike, coins = (
        pyhough.read_image(DATA / f"{name}.png") for name in ("camera", "motorcycle_left", "coins")
    )
    side_by_side("canny", camera, pyhough.canny(camera))
    side_by_side("segments", bike, pyhough.draw_lines(bike // 3 + 170, pyhough.find_segments(bike)))
    circles = pyhough.find_circles(coins, concentric=False)
    side_by_side("circles", coins, pyhough.draw_circles(coins, circles))
    page = workloads.page(-6.5)
    side_by_side("pages", page, pyhough.deskew(page))
    discs = np.zeros(coins.shape, np.int32)
    rows, columns = np.indices(coins.shape)
    for label, (x, y, radius, _) in enumerate(circles.tolist(), 1):
        discs[np.hypot(columns - x, rows - y) < 1.4 * radius] = label
    side_by_side(
        "distance",
        pictures.of_stage(discs),
        pictures.diverging_map(pyhough.distance_transform(discs, signed=True)),
        pictures.colour_map(pyhough.distance_transform(discs, to="other_label")),
    )


if __name__ == "__main__":
    main()
