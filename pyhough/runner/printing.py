"""Printing what a run or a sweep has found, in words."""

import math

from pyhough import console
from pyhough.runner.running import Facts

_LONGEST_NAME = 100


def short(name: str) -> str:
    """Cut a kernel's name, since a library's templates fill a screen."""
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."


def _describe(facts: Facts) -> str:
    blocks, threads = math.prod(facts["grid"]), math.prod(facts["block"])
    text = f"{short(facts['demangled'])}: {blocks} blocks of {threads} threads"
    if "repeat" in facts:
        text += f", median {facts['median_us']:.1f} µs, least {facts['min_us']:.1f} µs"
    return text


def show_run(facts: Facts) -> None:
    console.show(_describe(facts) + "".join(f" -> {name}" for name in facts.get("outputs", ())))
    if "gb_per_s" in facts:
        rate, copy = facts["gb_per_s"], facts["copy_gb_per_s"]
        console.show(f"its buffers at {rate:,.0f} GB/s: {rate / copy:.0%} of a copy's {copy:,.0f}")
    if "repeat" in facts and facts["local"]:
        console.show(
            f"each thread has {facts['local']} bytes of local memory, for spills or arrays"
        )
    if other := facts.get("against"):
        console.show(f"against {other['file']}, {_describe(other)}")
    if facts.get("speedup"):
        console.show(f"speed-up: {facts['speedup']:.2f}")
    if facts.get("matches") is False and facts.get("worst_error"):
        console.show(f"the results differ, by up to {facts['worst_error']:.6g}")
    if facts.get("matches"):
        error = f"the worst error is {facts['worst_error']:.3g}"
        console.show(
            f"the results match, {'bit for bit' if facts['identical'] else f'and {error}'}"
        )


def show_sweep(rows: list[Facts]) -> None:
    columns = {
        "µs": "{median_us:.1f}",
        "speed-up": "{speedup:.2f}",
        "GB/s": "{gb_per_s:,.0f}",
        "registers": "{registers}",
        "local": "{local}",
        "shared": "{shared}",
        "occupancy": "{occupancy:.0%}",
        "error": "{worst_error:.2g}",
    }

    def cell(form: str, row: Facts) -> str:
        try:
            return form.format_map(row)
        except (KeyError, TypeError):
            return "-"

    used = {name: form for name, form in columns.items() if any(cell(form, r) != "-" for r in rows)}
    table = [[*rows[0]["settings"], *used, ""]]
    for row in rows:
        remark = row["error"] or "".join(row["differences"][:1]).split("\n")[0]
        table.append(
            [*row["settings"].values(), *(cell(form, row) for form in used.values()), remark]
        )
    console.show_table(table, left={len(table[0]) - 1})
