"""Finds the lines in a folder of images on a Dask cluster, and prints them as JSON Lines.

    python examples/dask_folder.py FOLDER [SCHEDULER_ADDRESS]

With no address it starts two local workers for each GPU, so that one decodes while the other
computes. Every worker must be able to read FOLDER.
"""

import json
import sys
from pathlib import Path

from dask.distributed import Client, LocalCluster

import pyhough


def find(path: Path, number: int) -> dict[str, object]:
    gpus = pyhough.devices()
    device = gpus[number % len(gpus)].index if gpus else "cpu"
    try:
        lines = pyhough.find_lines(pyhough.read_image(path), device=device)
    except pyhough.Error as error:
        return {"file": str(path), "error": str(error)}
    return {"file": str(path), "device": device, "lines": lines.tolist()}


def main(folder: str, address: str | None = None) -> None:
    paths = sorted(path.resolve() for path in Path(folder).iterdir() if path.is_file())
    # Dask spawns its workers, which is what CUDA needs: it does not survive fork.
    workers = 2 * max(1, len(pyhough.devices()))
    cluster = address or LocalCluster(n_workers=workers, dashboard_address=None)
    with Client(cluster) as client:
        for future in client.map(find, paths, range(len(paths))):
            print(json.dumps(future.result()))
    if isinstance(cluster, LocalCluster):
        cluster.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
