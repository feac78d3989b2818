"""The distance transform's settings."""

from typing import NamedTuple

NO_SITE_SQUARED = 2**32 - 1


class Distance(NamedTuple):
    to_zero: bool
    squared: bool
    with_indices: bool
    sampling: tuple[float, float] | None
    edge_threshold: float | None
    """If set, the input is an image, and its edges are the mask."""
