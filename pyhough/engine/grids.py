"""Sizes of launches."""

MOST_GRID_ROWS = 65535
"""The limit of a grid's y and z."""


def blocks(items: int, per_block: int) -> int:
    """Return how many blocks cover these items."""
    return -(-items // per_block)


def in_words(sizes: tuple[int, ...]) -> str:
    """Write a grid, a block or a cluster like 32x8, without the axes of 1 at its end."""
    return "x".join(map(str, sizes)).removesuffix("x1").removesuffix("x1")
