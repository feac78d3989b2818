"""The two views: their gray, the features that the costs compare, and their pixels' ties."""

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue
from pyhough.jobs.edges import gpu as edges_gpu
from pyhough.jobs.stereo.plan import Stereo, gaussian_taps, level_shapes
from pyhough.kernels import libstereo

_THREADS = 128


def per_pixel(shape: tuple[int, ...]) -> tuple[tuple[int, int], int]:
    """Return the grid and the block that give each pixel a thread."""
    return (blocks(shape[1], _THREADS), shape[0]), _THREADS


def as_gray(queue: Queue, name: str, image: DeviceArray) -> DeviceArray:
    if image.ndim == 2 and image.dtype == np.uint8 and image.strides[1] == 1:
        return image
    gray = queue.scratch(f"{name}_gray", image.shape[:2], np.uint8)
    edges_gpu.gray(queue, image[None], "bt601", gray[None])
    return gray


def halved(queue: Queue, gray: DeviceArray, out: DeviceArray | None = None) -> DeviceArray:
    height, width = gray.shape
    if out is None:
        out = queue.scratch("halved", (blocks(height, 2), blocks(width, 2)), np.uint8)
    libstereo.halve_view(
        queue,
        *per_pixel(out.shape),
        gray=gray,
        pitch=gray.strides[0],
        width=width,
        height=height,
        halved=out,
    )
    return out


def smoothed(queue: Queue, name: str, gray: DeviceArray, sigma: float) -> DeviceArray:
    height, width = gray.shape
    taps = queue.table("taps", gaussian_taps(sigma))
    across = queue.scratch(f"{name}_across", (height, width), np.uint16)
    smooth = queue.scratch(f"{name}_smooth", (height, width), np.uint8)
    launch, radius = per_pixel(gray.shape), taps.size // 2
    libstereo.smooth_across(
        queue,
        *launch,
        gray=gray,
        pitch=gray.strides[0],
        width=width,
        taps=taps,
        radius=radius,
        across=across,
    )
    libstereo.smooth_down(
        queue,
        *launch,
        across=across,
        width=width,
        height=height,
        taps=taps,
        radius=radius,
        smooth=smooth,
    )
    return smooth


class Views:
    """The features of two gray images, which the matching costs compare."""

    def __init__(self, queue: Queue, left: DeviceArray, right: DeviceArray, model: Stereo) -> None:
        self._queue, self._images, self._model = queue, (left, right), model
        self.height, self.width = left.shape
        self.shapes = level_shapes(self.height, self.width, len(model.iterations))
        # A row is read a word at a time, up to one word past its end.
        self.right_pitch = 4 * blocks(libstereo.RIGHT_PADDING + self.width + 4, 4)
        self.left = queue.scratch("left_features", left.shape, np.uint32)
        self.right = queue.scratch("right_features", (self.height, self.right_pitch), np.uint32)
        self.right_gray = None
        self.penalties: list[DeviceArray] = []
        """What a change of label costs between neighbours, for each level of a guided model."""
        if model.guided:
            self._guides = [queue.scratch("guide", shape, np.uint8) for shape in self.shapes[1:]]
            for shape in self.shapes:
                size = *shape, libstereo.PENALTIES_BYTES
                self.penalties.append(queue.scratch("penalties", size, np.uint8))
        else:
            self.right_gray = queue.scratch("right_bytes", self.right.shape, np.uint8)

    def describe(self, *, mirrored: bool) -> None:
        """Compute the features. Mirrored and swapped, the views give the right one's labels."""
        first, second = self._images[::-1] if mirrored else self._images
        grid = blocks(self.right_pitch, _THREADS), self.height, 2
        libstereo.describe_views(
            self._queue,
            grid,
            _THREADS,
            left=first,
            right=second,
            views=libstereo.ViewSettings(
                left_pitch=first.strides[0],
                pitch=second.strides[0],
                width=self.width,
                height=self.height,
                min_disparity=self._model.min_disparity,
                guided=self._model.guided,
                mirrored=mirrored,
                right_pitch=self.right_pitch,
            ),
            left_features=self.left,
            right_features=self.right,
            right_gray=self.right_gray,
        )
        if self._model.guided:
            self._measure_ties(first[:, ::-1] if mirrored else first)

    def _measure_ties(self, gray: DeviceArray) -> None:
        step, jump = libstereo.FULL_TIE, libstereo.JUMP_UNIT  # Floats take the bare ties.
        if self._model.precision == "uint8":
            step, jump = self._model.step, self._model.jump
        guides = [gray, *self._guides]
        for guide, next_guide, penalties in zip(
            guides, [*guides[1:], None], self.penalties, strict=True
        ):
            libstereo.measure_ties(
                self._queue,
                *per_pixel(guide.shape),
                guide=guide,
                pitch=guide.strides[0],
                stride_x=guide.strides[1],
                width=guide.shape[1],
                height=guide.shape[0],
                step=step,
                jump=jump,
                penalties=penalties,
                halved=next_guide,
            )
