"""Checks each job's result, times it beside its peers, and prints docs/performance.md's table."""

import argparse
import re
import sys
from pathlib import Path

import cv2

import pyhough
from benchmarks import clocks, peers, rows, workloads


def microseconds(clock, work):
    if work is None:
        return ""
    time = 1e6 * (clock(work) if callable(work) else work)
    return f"{time:,.1f}" if time < 100 else f"{time:,.0f}"


def peer_time(clock, prepare):
    try:
        return microseconds(clock, prepare())
    except RuntimeError as error:
        print(error, file=sys.stderr)
        return "fails"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="?", type=Path, help=workloads.pairs.__doc__)
    parser.add_argument("--photo", type=Path, default=workloads.DATA / "coffee.png")
    parser.add_argument("--only", default="", help="a regular expression for the rows' names")
    parser.add_argument("--alone", action="store_true", help="time no peer")
    options = parser.parse_args()
    if not pyhough.devices():
        sys.exit("The benchmark needs a GPU.")

    with pyhough.Device() as device:
        print(f"{device.name}; OpenCV {cv2.__version__} on {cv2.getNumThreads()} threads; µs\n")
        print("| Job | Clock | pyhough | NPP | CuPy | From NumPy | From pinned | OpenCV CPU | |")
        print("|---|---|--:|--:|--:|--:|--:|--:|---|")
        for name, build in rows.all_rows(options.photo, options.pairs).items():
            if not re.search(options.only, name):
                continue
            row = build()
            times = [microseconds(row.clock, row.on_device)]
            for prepare, installed in ((row.npp, peers.has_npp()), (row.cupy, peers.cupy)):
                times.append(
                    peer_time(row.clock, prepare)
                    if prepare and installed and not options.alone
                    else ""
                )
            opencv = None if options.alone else clocks.uncached(row.opencv)
            on_host = clocks.uncached(row.on_host), row.on_pinned, opencv
            times += [microseconds(clocks.wall, work) for work in on_host]
            clock = "wall" if row.clock is clocks.wall else "GPU"
            print(f"| {name} | {clock} | {' | '.join(times)} | {row.remark} |", flush=True)


if __name__ == "__main__":
    main()
