"""Launch sizes, which may be arithmetic on macros, so that they follow a sweep."""

import ast
import math
import operator
from argparse import Namespace
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pyhough.driver.launch import Dim3, dim3
from pyhough.engine.grids import blocks
from pyhough.errors import UsageError

_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: blocks,
}
_USUAL_BLOCKS = {1: "256", 2: "16,16", 3: "8,8,4"}


class Shape(NamedTuple):
    grid: Dim3
    block: Dim3
    shared: int


def _evaluate(node: ast.expr, names: Mapping[str, str]) -> int:
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return node.value
    if isinstance(node, ast.Name):
        return int(names[node.id], 0)
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](_evaluate(node.left, names), _evaluate(node.right, names))
    raise ValueError


def _sizes(flag: str, text: str, names: Mapping[str, str], least: int = 1) -> list[int]:
    most = 3 if least else 1
    try:
        parts = (part.strip() for part in text.split(","))
        sizes = [
            int(part) if part.isdigit() else _evaluate(ast.parse(part, mode="eval").body, names)
            for part in parts
        ]
        if len(sizes) <= most and min(sizes) >= least:
            return sizes
    except (SyntaxError, ValueError, KeyError, ZeroDivisionError, RecursionError):
        pass
    count = "1 to 3 integers" if most > 1 else "an integer"
    known = f", or arithmetic on {', '.join(names)}" if names else ""
    raise UsageError(f"{flag} {text!r} is not {count} of {least} or more{known}")


def shape_of(options: Namespace, macros: Mapping[str, str], swept_block: str | None) -> Shape:
    """`block` is the threads of one, and / rounds up."""
    if swept_block:
        block = _sizes("--sweep block", swept_block.replace("x", ","), macros)
    elif options.block or options.threads:
        usual = _USUAL_BLOCKS.get((options.threads or "").count(",") + 1, "1")
        block = _sizes("--block", options.block or usual, macros)
    else:
        raise UsageError("--grid needs --block")
    names = {**macros, "block": str(math.prod(block))}
    if options.threads:
        grid = list(map(blocks, dim3(_sizes("--threads", options.threads, names)), dim3(block)))
    else:
        grid = _sizes("--grid", options.grid, names)
    return Shape(dim3(grid), dim3(block), _sizes("--shared", options.shared, names, least=0)[0])
