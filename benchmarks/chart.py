"""Draws docs/speed.svg from the measured table of docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"
# Near twins, and a peer that does other work.
LEFT_OUT = "corner", "diagonal", "ring", "noise", "across", "down", "600×400"


def table(heading):
    """{job: {column: cell}} for the first table under a heading."""
    section = (DOCS / "performance.md").read_text().split(f"## {heading}\n")[1].split("\n#")[0]
    lines = [line for line in section.splitlines() if line.startswith("|")]
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def lead(row, peer):
    """Return a peer's time as a multiple of pyhough's."""
    return float(row[peer].replace(",", "")) / float(row["pyhough"].replace(",", ""))


def main():
    bars = {}
    for job, row in table("Measured").items():
        leads = [(lead(row, name), name) for name in ("NPP", "CuPy") if row[name][:1].isdigit()]
        if leads and not job.endswith(LEFT_OUT):
            bars[job] = min(leads)

    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "pyhough"}
    figure, axis = plt.subplots(figsize=(8, 5.5), layout="constrained")
    for job, (ratio, peer) in bars.items():
        axis.barh(job, ratio - 1, left=1, color="#2a7f9e")
        axis.text(1.03 * max(ratio, 1), job, f"{ratio:.1f}× {peer}", va="center")
    axis.set(xscale="log", xlim=(0.9, 100), ylim=(len(bars) - 0.4, -0.6))
    axis.set_xticks([1, 2, 5, 10, 20, 50], ["1×", "2×", "5×", "10×", "20×", "50×"])
    axis.set_xlabel("Speed over the faster of NPP and CuPy, on an H200")
    axis.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
