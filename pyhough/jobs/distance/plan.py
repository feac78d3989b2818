"""The distance transform's settings."""

from typing import NamedTuple

NO_SITE_SQUARED = 2**32 - 1


class Distance(NamedTuple):
    to_zero: bool
    squared: bool
    with_indices: bool
    sampling: tuple[float, ...] | None
    edge_threshold: float | None
    """If set, the input is an image, and its edges are the mask."""
    is_volume: bool = False
    is_signed: bool = False
    to_other_label: bool = False

    @property
    def has_sides(self) -> bool:
        """Whether each pixel looks for one unlike itself, so that none is a site for all."""
        return self.is_signed or self.to_other_label
