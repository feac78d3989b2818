"""Belief propagation in float32 or float16: six kernels, in the C original's order."""

import numpy as np

from pyhough import observe
from pyhough.core.grids import blocks
from pyhough.driver.array import DeviceArray
from pyhough.driver.library import Export
from pyhough.jobs.stereo.plan import Stereo, level_shapes
from pyhough.runtime.run import Run

_SIZE = "i32 width, i32 height, i32 labels"
_STAGES = {
    "finestCosts": "const u32* left, const u32* right, u32 rightPitch, u32 census, float weight, "
    f"float dataCap, T* costs, {_SIZE}",
    "coarserCosts": "const T* children, T* costs, i32 childWidth, i32 childHeight, i32 labels",
    "clearMessages": f"T* sent, {_SIZE}",
    "updateMessages": f"const T* costs, T* sent, {_SIZE}, i32 iteration, float smoothCap",
    "inheritMessages": f"const T* parents, T* sent, {_SIZE}",
    "chooseLabels": f"const T* costs, const T* sent, {_SIZE}, u32 subpixel, float* disparity",
}
KERNELS = {
    precision: {
        stage: Export("libstereo", stage + suffix, parameters.replace("T*", f"{kind}*"))
        for stage, parameters in _STAGES.items()
    }
    for precision, suffix, kind in (("float32", "Float", "float"), ("float16", "Half", "__half"))
}
_THREADS = 128


def buffer_sizes(height: int, width: int, model: Stereo) -> dict[str, int]:
    """The costs of every level, and two sets of messages that the levels use in turn."""
    shapes = level_shapes(height, width, len(model.iterations))
    volumes = [h * w * model.disparities * np.dtype(model.precision).itemsize for h, w in shapes]
    sizes = {f"costs{level}": volume for level, volume in enumerate(volumes)}
    return sizes | {f"messages{level}": 4 * volume for level, volume in enumerate(volumes[:2])}


def propagate(
    run: Run,
    buffers: dict[str, DeviceArray],
    right_pitch: int,
    model: Stereo,
    disparity: DeviceArray,
    *,
    show_levels: bool,
) -> None:
    kernels, labels = KERNELS[model.precision], model.disparities
    shapes = level_shapes(disparity.shape[0], disparity.shape[1], len(model.iterations))
    costs = [buffers[f"costs{level}"] for level in range(len(shapes))]
    sizes = [(width, height, labels) for height, width in shapes]

    def on_each_pixel(stage: str, level: int, *arguments: object) -> None:
        height, width = shapes[level]
        run.launch(kernels[stage], (blocks(width, _THREADS), height), _THREADS, *arguments)

    views = buffers["left_features"], buffers["right_features"], right_pitch, model.census
    on_each_pixel("finestCosts", 0, *views, model.weight, model.data_cap, costs[0], *sizes[0])
    for level in range(1, len(shapes)):
        on_each_pixel("coarserCosts", level, costs[level - 1], costs[level], *sizes[level - 1])

    for level in reversed(range(len(shapes))):
        sent, (height, width) = buffers[f"messages{level % 2}"], shapes[level]
        if level == len(shapes) - 1:
            on_each_pixel("clearMessages", level, sent, *sizes[level])
        else:
            parents = buffers[f"messages{(level + 1) % 2}"]
            on_each_pixel("inheritMessages", level, parents, sent, *sizes[level])
        for iteration in range(model.iterations[level]):
            run.launch(
                kernels["updateMessages"], (4 * blocks(width, 64), height), 32,
                costs[level], sent, *sizes[level], iteration, model.smooth_cap,
                shared=32 * 4 * labels,
            )  # fmt: skip
        if level and show_levels and observe.wanted(f"level{level}"):
            coarse = run.scratch(f"level{level}", shapes[level], np.float32)
            on_each_pixel("chooseLabels", level, costs[level], sent, *sizes[level], False, coarse)
            run.stage(f"level{level}", coarse)

    on_each_pixel("chooseLabels", 0, costs[0], sent, *sizes[0], model.subpixel, disparity)
