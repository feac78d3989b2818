"""libdepth's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

EXPORTS = {
    "toDepths": Export(
        "libdepth", "toDepths",
        "source strideImage strideY strideX kind size width height scale offset depths",
        "P q q q I I I I f f P",
    ),
    "toPoints": Export(
        "libdepth", "toPoints",
        "source strideImage strideY strideX kind size width height q points",
        "P q q q I I I I P P",
    ),
}


def to_depths(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, stride_image: int, stride_y: int, stride_x: int, kind: int,
    size: int, width: int, height: int, scale: float, offset: float, depths: Pointer,
) -> None:
    """Launch: (w / 128, h / kRowsAtOnce, n) of 128. Needs: elements aligned to their size; nwh
    depths out."""
    run.launch(EXPORTS["toDepths"], grid, block, shared, [
        source, stride_image, stride_y, stride_x, kind, size, width, height, scale,
        offset, depths,
    ])


def to_points(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    source: Pointer, stride_image: int, stride_y: int, stride_x: int, kind: int,
    size: int, width: int, height: int, q: Pointer, points: Pointer,
) -> None:
    """Launch: (w / 128, h / kRowsAtOnce, n) of 128. Needs: elements aligned to their size; q's
    16 values, row by row; 3nwh values out."""
    run.launch(EXPORTS["toPoints"], grid, block, shared, [
        source, stride_image, stride_y, stride_x, kind, size, width, height, q, points,
    ])
