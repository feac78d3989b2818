"""Arithmetic on macros, so that one -D or --sweep can set every size."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from pyhough.engine.grids import blocks

Names = Mapping[str, str]
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Mod: operator.mod,
    ast.LShift: lambda value, bits: value << min(bits, 64),
}


def _of_node(node: ast.expr, names: Names, is_float: bool) -> Any:
    if isinstance(node, ast.Constant) and type(node.value) in (int, float if is_float else int):
        return node.value
    if isinstance(node, ast.Name):
        others = {name: text for name, text in names.items() if name != node.id}
        return evaluate(names[node.id], others, is_float)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_of_node(node.operand, names, is_float)
    if not isinstance(node, ast.BinOp):
        raise ValueError
    divide = operator.truediv if is_float else blocks
    apply = divide if isinstance(node.op, ast.Div) else _OPERATORS[type(node.op)]
    return apply(_of_node(node.left, names, is_float), _of_node(node.right, names, is_float))


def evaluate(text: str, names: Names, is_float: bool = False) -> Any:
    """Evaluate arithmetic on macros, or raise ValueError. Between integers, / rounds up."""
    text = re.sub(r"\b(\d[\d.]*(?:e[-+]?\d+)?)[fuUlL]+\b", r"\1", text.strip())  # C has suffixes.
    try:
        return float(text) if is_float else int(text)
    except ValueError:
        pass
    try:
        return _of_node(ast.parse(text, mode="eval").body, names, is_float)
    except (SyntaxError, KeyError, TypeError, ArithmeticError, RecursionError):
        raise ValueError from None


def lengths(text: str, names: Names) -> list[int]:
    """Evaluate a shape, like 480x640 or Hx2*W. The names go first, since they may hold an x."""
    if longest_first := sorted(filter(str.isidentifier, names), key=len, reverse=True):
        text = re.sub("|".join(longest_first), lambda name: f"({evaluate(name[0], names)})", text)
    return [evaluate(part, {}) for part in text.split("x")]
