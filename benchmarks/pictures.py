"""Draws the README's gallery, and the pictures of the jobs' pages that need no peer."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

import pyhough
from benchmarks import workloads
from benchmarks.workloads import DATA
from pyhough import debug
from pyhough.pictures import drawing

DOCS = DATA.with_name("docs")
PANEL_HEIGHT, GAP = 360, 8
TILE, CAPTION_HEIGHT, COLUMNS = (320, 230), 30, 4


def sample(name):
    return pyhough.read_image(DATA / name)


def side_by_side(job, *panels):
    parts = []
    for panel in panels:
        picture = Image.fromarray(panel).convert("RGB")
        size = round(picture.width * PANEL_HEIGHT / picture.height), PANEL_HEIGHT
        parts.append(np.array(picture.resize(size, Image.Resampling.LANCZOS)))
        parts.append(np.full((PANEL_HEIGHT, GAP, 3), 128, np.uint8))
    Image.fromarray(np.hstack(parts[:-1])).save(
        DOCS / "jobs" / f"{job}.jpg", quality=80, optimize=True
    )


def gallery(tiles):
    """`tiles` is {a command: its result}."""
    step_x, step_y = TILE[0] + GAP, TILE[1] + CAPTION_HEIGHT
    sheet = Image.new("RGB", (COLUMNS * step_x - GAP, len(tiles) // COLUMNS * step_y), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(18)
    for number, (command, result) in enumerate(tiles.items()):
        row, column = divmod(number, COLUMNS)
        left, top = column * step_x, row * step_y
        sheet.paste(ImageOps.fit(Image.fromarray(result), TILE), (left, top))
        pen.text((left + TILE[0] // 2, top + TILE[1] + 4), command, "black", font, "ma")
    sheet.save(DOCS / "gallery.jpg", quality=85, optimize=True)


def shaded(votes, shape):
    """Return an accumulator, stretched to this shape. The root lifts its faint curves."""
    picture = Image.fromarray(drawing.colour_map(np.sqrt(votes)))
    return np.array(picture.resize(shape, Image.Resampling.BOX))


def touching_labels(circles, shape):
    labels = np.zeros(shape, np.int32)
    rows, columns = np.indices(shape)
    for label, (x, y, radius, _) in enumerate(circles.tolist(), 1):
        labels[np.hypot(columns - x, rows - y) < 1.4 * radius] = label
    return labels


def draw_hough():
    brick = sample("brick.png")
    mask = pyhough.canny(brick)
    votes, _, _ = pyhough.hough_accumulator(mask)
    lines = pyhough.hough_lines(mask, threshold=150)
    side_by_side("hough", mask, shaded(votes, (512, 512)), pyhough.draw_lines(brick, lines))

    with debug.stages("edge", "accumulator", "frame") as kept:
        pyhough.find_lines(brick, method="classic", edge_threshold=0.1)
    side_by_side("classic", kept["edge"], shaded(kept["accumulator"], (512, 512)), kept["frame"])


def main():
    brick, camera, coins = sample("brick.png"), sample("camera.png"), sample("coins.png")
    coffee = sample("coffee.png")
    bike, right = sample("motorcycle_left.png"), sample("motorcycle_right.png")

    draw_hough()
    square = coffee[:, 90:490]
    side_by_side("filters", pyhough.gray(square), pyhough.sobel(square), pyhough.edges(square, 0.1))
    side_by_side("count", coins, (coins > 120) * np.uint8(255))
    edges = pyhough.canny(camera)
    side_by_side("canny", camera, edges)
    segments = pyhough.draw_lines(bike // 3 + 170, pyhough.find_segments(bike))
    side_by_side("segments", bike, segments)
    circles = pyhough.find_circles(coins, concentric=False)
    side_by_side("circles", coins, pyhough.draw_circles(coins, circles))
    page = workloads.page(-6.5)
    straight = pyhough.deskew(page)
    side_by_side("pages", page, straight)
    labels = touching_labels(circles, coins.shape)
    signed = drawing.diverging_map(pyhough.distance_transform(labels, signed=True))
    apart = drawing.colour_map(pyhough.distance_transform(labels, to="other_label"))
    side_by_side("distance", drawing.of_stage(labels), signed, apart)

    corner = np.s_[100:1100, 150:850]
    rule = np.full((1000, 12), 128, np.uint8)
    gallery(
        {
            "pyhough lines": pyhough.draw_lines(brick, pyhough.find_lines(brick)),
            "pyhough segments": segments,
            "pyhough circles": pyhough.draw_circles(coins, circles),
            "pyhough deskew": np.hstack([page[corner], rule, straight[corner]]),
            "pyhough canny": edges[40:408],
            "pyhough sobel -e 0.1": pyhough.edges(coffee, 0.1),
            "pyhough distance": signed,
            "pyhough stereo": drawing.colour_map(pyhough.stereo(bike, right, 64, subpixel=True)),
        }
    )


if __name__ == "__main__":
    main()
