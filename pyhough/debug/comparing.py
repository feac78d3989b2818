"""Whether a stage from the GPU equals the reference's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Integers must be equal. These are (relative, absolute) for floats, by stage or by a line's field.
_TOLERANCES = {"distance": (2e-7, 0.0), "theta": (0.0, 1e-6)}
_TOLERANCES |= dict.fromkeys(("rho", "x0", "y0", "x1", "y1"), (0.0, 0.01))
# With a pixel spacing, rounding decides between sites that are equally far.
UNCOMPARED = ("spaced_indices",)


def _wrong(name: str, found: NDArray[Any], want: NDArray[Any]) -> NDArray[np.bool_]:
    if want.dtype.names:
        return np.any([_wrong(field, found[field], want[field]) for field in want.dtype.names], 0)
    if want.dtype.kind != "f":
        return found != want
    return ~np.isclose(found, want, *_TOLERANCES.get(name, (0, 0)), equal_nan=True)


def difference(
    name: str, found: NDArray[Any], want: NDArray[Any], other: str = "the reference"
) -> str | None:
    """Describe the first element that differs, or return None."""
    if found.shape != want.shape:
        return f"has shape {found.shape}, and {other} has {want.shape}"
    wrong = _wrong(name, found, want)
    if not wrong.any():
        return None
    first = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    return (
        f"differs from {other} in {np.count_nonzero(wrong):,} of {wrong.size:,} elements; "
        f"the first is {list(first)}: {found[first]}, where {other} has {want[first]}"
    )
