"""libdistance's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Pointer, Sizes

BAND = 32
FAR = 65535
SPAN = 128
ANCHOR_BYTES = 1024

EXPORTS = {
    "packColumns": Export(
        "libdistance", "packColumns",
        "const u8* mask, i64 strideImage, i64 pitch, i32 width, i32 height, u32 columns, "
        "u32 sitesAreZero, u32* sites",
    ),
    "linkBands": Export(
        "libdistance", "linkBands",
        "const u32* sites, u32 columns, i32 bands, u16* gaps",
    ),
    "distanceRows": Export(
        "libdistance", "distanceRows",
        "const u32* sites, const u32* gaps, u32 columns, i32 width, i32 height, u32 squared, "
        "double spacingY, double spacingX, u8* spill, u32* distances, i32* indices",
    ),
    "distanceRowsGeneral": Export(
        "libdistance", "distanceRowsGeneral",
        "const u32* sites, const u32* gaps, u32 columns, i32 width, i32 height, u32 squared, "
        "double spacingY, double spacingX, u8* spill, u32* distances, i32* indices",
    ),
    "distanceRowsSpaced": Export(
        "libdistance", "distanceRowsSpaced",
        "const u32* sites, const u32* gaps, u32 columns, i32 width, i32 height, u32 squared, "
        "double spacingY, double spacingX, u8* spill, u32* distances, i32* indices",
    ),
}


def pack_columns(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    mask: Pointer, stride_image: int, pitch: int, width: int, height: int, columns: int,
    sites_are_zero: int, sites: Pointer,
) -> None:
    """Launch: (columns / 256, bands, n) of 64. Needs: columns = w rounded up to a multiple of
    32, and bands = h / 32; sites of [n][bands][columns]."""
    run.launch(EXPORTS["packColumns"], grid, block, shared, [
        mask, stride_image, pitch, width, height, columns, sites_are_zero, sites,
    ])


def link_bands(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sites: Pointer, columns: int, bands: int, gaps: Pointer,
) -> None:
    """Launch: (columns / 32, n) of whole warps, up to 1024. Needs: gaps of
    [n][bands][columns][2]."""
    run.launch(EXPORTS["linkBands"], grid, block, shared, [
        sites, columns, bands, gaps,
    ])


def distance_rows(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sites: Pointer, gaps: Pointer, columns: int, width: int, height: int, squared: int,
    spacing_y: float, spacing_x: float, spill: Pointer, distances: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (h or fewer, n) of 32 x (w / 1024); 4 x columns shared, or 8 x if spaced. Needs:
    nwh distances. The last two also take 2nwh indices, and `spill` with a row for each
    block in place of shared memory."""
    run.launch(EXPORTS["distanceRows"], grid, block, shared, [
        sites, gaps, columns, width, height, squared, spacing_y, spacing_x, spill,
        distances, indices,
    ])


def distance_rows_general(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sites: Pointer, gaps: Pointer, columns: int, width: int, height: int, squared: int,
    spacing_y: float, spacing_x: float, spill: Pointer, distances: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (h or fewer, n) of 32 x (w / 1024); 4 x columns shared, or 8 x if spaced. Needs:
    nwh distances. The last two also take 2nwh indices, and `spill` with a row for each
    block in place of shared memory."""
    run.launch(EXPORTS["distanceRowsGeneral"], grid, block, shared, [
        sites, gaps, columns, width, height, squared, spacing_y, spacing_x, spill,
        distances, indices,
    ])


def distance_rows_spaced(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    sites: Pointer, gaps: Pointer, columns: int, width: int, height: int, squared: int,
    spacing_y: float, spacing_x: float, spill: Pointer, distances: Pointer,
    indices: Pointer,
) -> None:
    """Launch: (h or fewer, n) of 32 x (w / 1024); 4 x columns shared, or 8 x if spaced. Needs:
    nwh distances. The last two also take 2nwh indices, and `spill` with a row for each
    block in place of shared memory."""
    run.launch(EXPORTS["distanceRowsSpaced"], grid, block, shared, [
        sites, gaps, columns, width, height, squared, spacing_y, spacing_x, spill,
        distances, indices,
    ])
