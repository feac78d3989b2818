"""libcanny's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

TILE_WORDS = 4
TILE_ROWS = 64
TILE_THREADS = 256
TILE_COLUMNS = 128
TILE_NODES = 4096
SURE_NODE = 0
NO_NODE = 4294967295
STRENGTH_BINS = 2048
LEAST_HIGH = 20
TANGENT = 13573
MOST_L2_THRESHOLD = 32767
THRESHOLDS_BYTES = 8
WORD_BYTES = 16

EXPORTS = {
    "joinWithinTiles": Export(
        "libcanny", "joinWithinTiles",
        "cells rowWords height words parents",
        "P I I P P",
    ),
    "joinAcrossTiles": Export(
        "libcanny", "joinAcrossTiles",
        "words parents rowWords height",
        "P P I I",
    ),
    "writeCannyEdges": Export(
        "libcanny", "writeCannyEdges",
        "words parents rowWords width height out",
        "P P I i I P",
    ),
    "sampleStrengths": Export(
        "libcanny", "sampleStrengths",
        "image strideImage pitch channels width height aperture isL2 samples histograms",
        "P q q I i i i I I P",
    ),
    "chooseThresholds": Export(
        "libcanny", "chooseThresholds",
        "histograms aperture chosen",
        "P i P",
    ),
    "peaksOfGray": Export(
        "libcanny", "peaksOfGray",
        "image strideImage pitch width height stripRows low high chosen cells",
        "P q q i i i i i P P",
    ),
    "peaksOfRgb": Export(
        "libcanny", "peaksOfRgb",
        "image strideImage pitch width height stripRows low high chosen cells",
        "P q q i i i i i P P",
    ),
    "sizedPeaksOfGray": Export(
        "libcanny", "sizedPeaksOfGray",
        "image strideImage pitch width height stripRows aperture isL2 low high chosen "
        "cells",
        "P q q i i i i I i i P P",
    ),
    "sizedPeaksOfRgb": Export(
        "libcanny", "sizedPeaksOfRgb",
        "image strideImage pitch width height stripRows aperture isL2 low high chosen "
        "cells",
        "P q q i i i i I i i P P",
    ),
}


def join_within_tiles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    cells: Pointer, row_words: int, height: int, words: Pointer, parents: Pointer,
) -> None:
    """Launch: (rowWords / kTileWords, h / kTileRows, n) of kTileThreads. Needs: two cells and
    a Word for each word; kTileNodes parents for each tile, and 1 more an image."""
    run.launch(EXPORTS["joinWithinTiles"], grid, block, shared, [
        cells, row_words, height, words, parents,
    ])


def join_across_tiles(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    words: Pointer, parents: Pointer, row_words: int, height: int,
) -> None:
    """Launch: (the longer side / 256, rowWords / kTileWords + h / kTileRows, n) of 256. Needs:
    what joinWithinTiles left."""
    run.launch(EXPORTS["joinAcrossTiles"], grid, block, shared, [
        words, parents, row_words, height,
    ])


def write_canny_edges(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    words: Pointer, parents: Pointer, row_words: int, width: int, height: int,
    out: Pointer,
) -> None:
    """Launch: (rowWords / 32, h / 8, n) of 256. Needs: nwh bytes out."""
    run.launch(EXPORTS["writeCannyEdges"], grid, block, shared, [
        words, parents, row_words, width, height, out,
    ])


def sample_strengths(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, channels: int, width: int,
    height: int, aperture: int, is_l2: int, samples: int, histograms: Pointer,
) -> None:
    """Launch: (samples / kSampleThreads, 1, n) of kSampleThreads. Needs: n zeroed histograms
    of kStrengthBins."""
    run.launch(EXPORTS["sampleStrengths"], grid, block, shared, [
        image, stride_image, pitch, channels, width, height, aperture, is_l2, samples,
        histograms,
    ])


def choose_thresholds(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    histograms: Pointer, aperture: int, chosen: Pointer,
) -> None:
    """Launch: (1, 1, n) of kSampleThreads. Needs: n Thresholds out."""
    run.launch(EXPORTS["chooseThresholds"], grid, block, shared, [
        histograms, aperture, chosen,
    ])


def peaks_of_gray(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, width: int, height: int,
    strip_rows: int, low: int, high: int, chosen: Pointer, cells: Pointer,
) -> None:
    """Launch: (w rounded up to 32 / kStripColumns, h / stripRows, n) of 32. Needs: n x h x 2 x
    (w / 32) cells out; `chosen` null, or it overrides `low` and `high`."""
    run.launch(EXPORTS["peaksOfGray"], grid, block, shared, [
        image, stride_image, pitch, width, height, strip_rows, low, high, chosen, cells,
    ])


def peaks_of_rgb(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, width: int, height: int,
    strip_rows: int, low: int, high: int, chosen: Pointer, cells: Pointer,
) -> None:
    """Launch: (w rounded up to 32 / kStripColumns, h / stripRows, n) of 32. Needs: n x h x 2 x
    (w / 32) cells out; `chosen` null, or it overrides `low` and `high`."""
    run.launch(EXPORTS["peaksOfRgb"], grid, block, shared, [
        image, stride_image, pitch, width, height, strip_rows, low, high, chosen, cells,
    ])


def sized_peaks_of_gray(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, width: int, height: int,
    strip_rows: int, aperture: int, is_l2: int, low: int, high: int, chosen: Pointer,
    cells: Pointer,
) -> None:
    """Launch: (w rounded up to 32 / kSliderColumns, h / stripRows, n) of 32. Needs: n x h x 2
    x (w / 32) cells out; `chosen` null, or it overrides `low` and `high`."""
    run.launch(EXPORTS["sizedPeaksOfGray"], grid, block, shared, [
        image, stride_image, pitch, width, height, strip_rows, aperture, is_l2, low,
        high, chosen, cells,
    ])


def sized_peaks_of_rgb(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    image: Pointer, stride_image: int, pitch: int, width: int, height: int,
    strip_rows: int, aperture: int, is_l2: int, low: int, high: int, chosen: Pointer,
    cells: Pointer,
) -> None:
    """Launch: (w rounded up to 32 / kSliderColumns, h / stripRows, n) of 32. Needs: n x h x 2
    x (w / 32) cells out; `chosen` null, or it overrides `low` and `high`."""
    run.launch(EXPORTS["sizedPeaksOfRgb"], grid, block, shared, [
        image, stride_image, pitch, width, height, strip_rows, aperture, is_l2, low,
        high, chosen, cells,
    ])
