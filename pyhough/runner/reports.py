"""The report of a run or a sweep, in words."""

import math

from pyhough import console
from pyhough.runner.running import Report

_LONGEST_NAME = 100


def short(name: str) -> str:
    """Cut a kernel's name, since a library's templates fill a screen."""
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."


def _describe(report: Report) -> str:
    blocks, threads = math.prod(report["grid"]), math.prod(report["block"])
    text = f"{short(report['demangled'])}: {blocks} blocks of {threads} threads"
    if "repeat" in report:
        text += f", median {report['median_us']:.1f} µs, least {report['min_us']:.1f} µs"
    return text


def show_run(report: Report) -> None:
    console.show(_describe(report) + "".join(f" -> {name}" for name in report.get("outputs", ())))
    if "gb_per_s" in report:
        rate, copy = report["gb_per_s"], report["copy_gb_per_s"]
        console.show(f"its buffers at {rate:,.0f} GB/s: {rate / copy:.0%} of a copy's {copy:,.0f}")
    if "repeat" in report and report["local"]:
        console.show(
            f"each thread has {report['local']} bytes of local memory, for spills or arrays"
        )
    if other := report.get("against"):
        console.show(f"against {other['file']}, {_describe(other)}")
    if report.get("speedup"):
        console.show(f"speed-up: {report['speedup']:.2f}")
    if report.get("matches") is False and report.get("worst_error"):
        console.show(f"the results differ, by up to {report['worst_error']:.6g}")
    if report.get("matches"):
        error = f"the worst error is {report['worst_error']:.3g}"
        console.show(
            f"the results match, {'bit for bit' if report['identical'] else f'and {error}'}"
        )


def show_sweep(rows: list[Report]) -> None:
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

    def cell(form: str, row: Report) -> str:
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
