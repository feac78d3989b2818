"""libdebug's constants and launchers. `make generate` writes this file from cuda/."""

from pyhough.kernels import Export, Launcher, Sizes

EXPORTS = {
    "idle": Export(
        "libdebug", "idle",
        "cycles",
        "q",
    ),
    "fillShared": Export(
        "libdebug", "fillShared",
        "value words cycles",
        "I I q",
    ),
}


def idle(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    cycles: int,
) -> None:
    """Launch: 1 of 1. Needs: nothing."""
    run.launch(EXPORTS["idle"], grid, block, shared, [
        cycles,
    ])


def fill_shared(
    run: Launcher, grid: Sizes, block: Sizes, *, shared: int = 0,
    value: int, words: int, cycles: int,
) -> None:
    """Launch: twice as many blocks as multiprocessors, of any size. Needs: 4 x `words` bytes
    of shared memory, which is the most that a block can have."""
    run.launch(EXPORTS["fillShared"], grid, block, shared, [
        value, words, cycles,
    ])
