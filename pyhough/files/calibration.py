"""A rectified stereo rig's numbers, and Middlebury's calib.txt, which holds them."""

import math
from pathlib import Path
from typing import NamedTuple

from pyhough.errors import InputError

_MOST_BYTES = 1 << 16
_REQUIRED = "cam0", "doffs", "baseline"


class Rig(NamedTuple):
    """In pixels, except for the baseline."""

    focal: float
    baseline: float
    offset: float
    """The right principal point's x less the left one's."""
    centre: tuple[float, float] | None = None
    """The left principal point. None is the middle of the view."""
    aspect: float = 1
    """The focal length across, over that down."""
    size: tuple[int, int] | None = None
    """The width and the height that these numbers are for."""
    disparities: int | None = None

    def q(self, width: int, height: int) -> list[list[float]]:
        """For `point_cloud`."""
        x, y = self.centre or ((width - 1) / 2, (height - 1) / 2)
        return [
            [1, 0, 0, -x],
            [0, self.aspect, 0, -y * self.aspect],
            [0, 0, 0, self.focal],
            [0, 0, 1 / self.baseline, self.offset / self.baseline],
        ]


def _fields(path: Path) -> dict[str, str]:
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise InputError(f"{path} is no calibration: it has over {_MOST_BYTES:,} bytes")
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"cannot read {path}: it is not text in UTF-8") from None
    fields: dict[str, str] = {}
    for line in text.splitlines():
        name, equals, value = (part.strip() for part in line.partition("#")[0].partition("="))
        if equals and fields.setdefault(name.lower(), value) != value:
            raise InputError(f"{path} gives {name} twice, as {fields[name.lower()]} and as {value}")
    return fields


def read_calibration(path: Path) -> Rig:
    fields = _fields(path)
    if missing := [name for name in _REQUIRED if name not in fields]:
        raise InputError(
            f"{path} has no {' and no '.join(missing)}; a Middlebury calib.txt has lines like "
            "cam0=[f 0 cx; 0 f cy; 0 0 1], doffs=0 and baseline=160"
        )

    def refusal(name: str, wanted: str) -> InputError:
        return InputError(f"{path}: {name} must be {wanted}, not {fields[name]!r}")

    def numbers(name: str, count: int, wanted: str) -> list[float]:
        words = fields[name].strip("[]").replace(";", " ").replace(",", " ").split()
        try:
            values = [float(word) for word in words]
        except ValueError:
            raise refusal(name, wanted) from None
        if len(values) != count or not all(map(math.isfinite, values)):
            raise refusal(name, wanted)
        return values

    def positive(name: str, *, whole: bool = False) -> float:
        wanted = "a whole number above 0" if whole else "a number above 0"
        (value,) = numbers(name, 1, wanted)
        if value <= 0 or (whole and value % 1):
            raise refusal(name, wanted)
        return value

    matrix = "[f 0 cx; 0 f cy; 0 0 1] with f above 0"
    across, _, x, _, down, y, *last_row = numbers("cam0", 9, matrix)
    if min(across, down) <= 0 or last_row != [0, 0, 1]:
        raise refusal("cam0", matrix)
    width, height, disparities = (
        int(positive(name, whole=True)) if name in fields else None
        for name in ("width", "height", "ndisp")
    )
    return Rig(
        focal=across,
        baseline=positive("baseline"),
        offset=numbers("doffs", 1, "a number")[0],
        centre=(x, y),
        aspect=across / down,
        size=(width, height) if width and height else None,
        disparities=disparities,
    )
