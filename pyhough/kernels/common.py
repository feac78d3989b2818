"""What the libraries share. `make generate` writes this file from cuda/."""

from typing import NamedTuple

from pyhough.kernels import struct_type

ALL_LANES = 4294967295
CHUNK = 16
DIRECTIONS = 1440
GRADIENT_SIDE = 32
GRADIENT_THREADS = 256
HALF_CHUNK = 8
HALF_TURN = 720
MAX_PIXELS = 268435456
MAX_SIDE = 32768
MOST_SAMPLES = 32768
OUTER_LANES = 2
PI = 3.1415926535897931
PIXEL = 256
QUAD = 4
QUARTER_TURN = 360
ROUNDER = 12582912
ROWS_AT_ONCE = 8
SAMPLE_STEP_X = 3242174889
SAMPLE_STEP_Y = 2447445414
SAMPLE_THREADS = 256
SCHARR = -1
SLIDER_COLUMNS = 112
STRIP_COLUMNS = 480
TAP_REACH = 3
TAPS = 7
UNIT = 127
UNIT_SLOPE = 128
WARP = 32

PICTURE_SHAPE = struct_type(24, [
    ("pitch", "q"), ("width", "i"), ("height", "i"), ("channels", "i"),
    ("sample_bytes", "i"),
])


class PictureShape(NamedTuple):
    pitch: int
    width: int
    height: int
    channels: int
    sample_bytes: int


LINE = struct_type(28, [
    ("rho", "f"), ("theta", "f"), ("votes", "i"), ("x0", "f"), ("y0", "f"), ("x1", "f"),
    ("y1", "f"),
])

SEGMENT = struct_type(32, [
    ("rho", "f"), ("theta", "f"), ("votes", "i"), ("x0", "f"), ("y0", "f"), ("x1", "f"),
    ("y1", "f"), ("width", "f"),
])

CIRCLE = struct_type(16, [
    ("x", "f"), ("y", "f"), ("radius", "f"), ("coverage", "f"),
])

REPORT = struct_type(16, [
    ("edges", "I"), ("best_votes", "I"), ("count", "I"), ("unused", "I"),
])

IMAGE_LAYOUT = struct_type(56, [
    ("stride_image", "q"), ("stride_y", "q"), ("stride_x", "q"),
    ("stride_channel", "q"), ("width", "i"), ("height", "i"), ("channels", "I"),
    ("kind", "I"), ("size", "I"),
])


class ImageLayout(NamedTuple):
    stride_image: int
    stride_y: int
    stride_x: int
    stride_channel: int
    width: int
    height: int
    channels: int
    kind: int
    size: int
