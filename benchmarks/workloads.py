"""The benchmark's inputs."""

import json
import re
import textwrap
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import pyhough

DATA = Path(__file__).resolve().parents[1] / "data"
SIZES = {"1080p": (1080, 1920), "4K": (2160, 3840), "8192²": (8192, 8192)}
A4 = 2480, 3508  # at 300 dpi


@cache
def photo(path, size):
    """Return the picture, mirrored out to this size."""
    rgb = pyhough.read_image(path)
    rgb = np.stack([rgb] * 3, -1) if rgb.ndim == 2 else rgb
    height, width = SIZES[size]
    rgb = rgb[:height, :width, :3]
    return np.pad(rgb, ((0, height - rgb.shape[0]), (0, width - rgb.shape[1]), (0, 0)), "symmetric")


@cache
def gray(path, size):
    return cv2.cvtColor(photo(path, size), cv2.COLOR_RGB2GRAY)


@cache
def mask(path, size):
    gx, gy = (cv2.Sobel(gray(path, size), cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    return (gx * gx + gy * gy > 204**2) * np.uint8(255)


def tiles(path):
    """Return 256 masks of 256², cut from one."""
    whole = mask(path, "8192²")[:4096, :4096]
    return whole.reshape(16, 256, 16, 256).swapaxes(1, 2).reshape(256, 256, 256)


def sites(kind, size):
    """Masks that are hard for a distance transform."""
    height, width = SIZES[size]
    result = np.zeros((height, width), np.uint8)
    if kind == "sparse":
        rng = np.random.default_rng(0)
        result[rng.integers(0, height, 100), rng.integers(0, width, 100)] = 255
    elif kind == "corner":
        result[0, 0] = 255
    elif kind == "diagonal":
        cv2.line(result, (0, 0), (width - 1, height - 1), 255)
    else:
        cv2.circle(result, (width // 2, height // 2), height // 2 - 2, 255)
    return result


def volume(shape):
    """Return a volume in which one voxel in a thousand is a site."""
    return np.random.default_rng(0).integers(0, 1000, shape, np.uint16) == 0


def page(degrees=2.3):
    """Return the project's own manual as a scan: typed on A4, and turned."""
    sheet = Image.new("L", A4, 250)
    text = re.sub(r"[^A-Za-z,.]+", " ", (DATA.with_name("docs") / "arrays.md").read_text())
    font, pen = ImageFont.load_default(44), ImageDraw.Draw(sheet)
    pen.multiline_text((260, 280), "\n".join(textwrap.wrap(text, 92)[:48]), 20, font, spacing=20)
    return np.array(sheet.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=250))


class Pair(NamedTuple):
    left: np.ndarray
    right: np.ndarray
    truth: np.ndarray
    disparities: int


def pairs(folder):
    """NAME/left.png, right.png and truth.png for each NAME in sets.json; or the sample pair."""
    read = pyhough.read_image
    if folder is None:
        left, right, truth = (read(DATA / f"motorcycle_{n}.png") for n in Pair._fields[:3])
        return {"motorcycle": Pair(left, right, truth / 256, 64)}
    found = {}
    for name, about in json.loads((folder / "sets.json").read_text()).items():
        left, right, truth = (read(folder / name / f"{n}.png") for n in Pair._fields[:3])
        found[name] = Pair(left, right, truth / about["truth_scale"], about["disparities"])
    return found
