"""Sizes of launches."""

MOST_GRID_ROWS = 65535
"""The limit of a grid's y and z."""


def blocks(items: int, per_block: int) -> int:
    """How many blocks cover these items."""
    return -(-items // per_block)
