"""librectify's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

NODE_STEP = 4
NODE_FRACTION = 256
NOWHERE = -67108864
NODE_BYTES = 8

EXPORTS = {
    "rectifyView": Export(
        "librectify", "rectifyView",
        "raw strideImage pitch width height channels nodes outWidth outHeight rectified",
        "P q q i i I P i i P",
    ),
}


def rectify_view(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    raw: Pointer, stride_image: int, pitch: int, width: int, height: int, channels: int,
    nodes: Pointer, out_width: int, out_height: int, rectified: Pointer,
) -> None:
    """Launch: (outWidth / 32, outHeight / 8, n) of (32, 8). Needs: 8-bit gray or RGB with
    packed rows; (outHeight / kNodeStep + 1) rows of (outWidth / kNodeStep + 1) nodes; a
    packed result with as many channels."""
    run.launch(EXPORTS["rectifyView"], grid, block, shared, [
        raw, stride_image, pitch, width, height, channels, nodes, out_width, out_height,
        rectified,
    ])
