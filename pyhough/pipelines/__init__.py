"""The launch sequences, one module for each job. Their arguments are already validated."""


def blocks(items: int, per_block: int) -> int:
    """How many blocks cover these items."""
    return -(-items // per_block)
