"""The sizes of a launch, as the command line gives them."""

import math
import operator
from typing import NamedTuple, Self

from pyhough.driver.launch import LaunchShape, dim3
from pyhough.engine.grids import blocks
from pyhough.errors import UsageError
from pyhough.runner.arithmetic import Names, evaluate

_USUAL_BLOCKS = {1: "256", 2: "16,16", 3: "8,8,4"}


def _integers(flag: str, text: str, names: Names, least: int = 1) -> list[int]:
    most = 3 if least else 1
    try:
        sizes = [evaluate(part, names) for part in text.split(",")]
        if len(sizes) <= most and min(sizes) >= least:
            return sizes
    except ValueError:
        pass
    count = "1 to 3 integers" if most > 1 else "an integer"
    known = f", or arithmetic on {', '.join(names)}" if names else ""
    raise UsageError(f"{flag} {text!r} is not {count} of {least} or more{known}")


class Sizes(NamedTuple):
    """The flags that shape a launch. Each is the flag's text, or None."""

    threads: str | None = None
    grid: str | None = None
    block: str | None = None
    shared: str | None = None
    cluster: str | None = None
    cooperative: bool | None = None

    @classmethod
    def like(cls, shape: LaunchShape) -> Self:
        """Describe a captured launch by its threads, so that another block keeps their number."""
        threads = tuple(map(operator.mul, shape.grid, shape.block))
        texts = [
            each and ",".join(map(str, each)) for each in (threads, shape.block, shape.cluster)
        ]
        return cls(texts[0], None, texts[1], str(shape.shared), texts[2], shape.cooperative)  # type: ignore[arg-type]

    def overridden(self, other: "Sizes") -> Self:
        base = self._replace(threads=None, grid=None) if other.threads or other.grid else self
        return base._replace(**{name: text for name, text in other._asdict().items() if text})

    def shape(self, macros: Names) -> LaunchShape:
        if not (self.block or self.threads):
            raise UsageError("--grid needs --block")
        usual = _USUAL_BLOCKS.get((self.threads or "").count(",") + 1, "1")
        block = dim3(_integers("--block", self.block or usual, macros))
        names = with_block(macros, block)
        if self.threads:
            grid = list(map(blocks, dim3(_integers("--threads", self.threads, names)), block))
        else:
            grid = _integers("--grid", self.grid or "", names)
        (shared,) = _integers("--shared", self.shared or "0", names, least=0)
        cluster = dim3(_integers("--cluster", self.cluster, names)) if self.cluster else None
        return LaunchShape(dim3(grid), block, shared, bool(self.cooperative), cluster)


def with_block(macros: Names, block: tuple[int, ...]) -> Names:
    return {**macros, "block": str(math.prod(block))}
