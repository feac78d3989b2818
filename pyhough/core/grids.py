"""Sizes of launches."""


def blocks(items: int, per_block: int) -> int:
    """How many blocks cover these items."""
    return -(-items // per_block)
