"""List the GPUs, and the folders of the cubins and C headers."""

from argparse import ArgumentParser, Namespace

from pyhough import console
from pyhough.arrays.allocator import readable_size
from pyhough.arrays.device import Device
from pyhough.cli import options as shared
from pyhough.driver.calls import driver_version
from pyhough.driver.gpu import gpu_count
from pyhough.engine import library
from pyhough.errors import NoGpuError
from pyhough.paths import BUILT

_HEADERS = BUILT.with_name("include")


def add_arguments(parser: ArgumentParser) -> None:
    shared.add_json(parser)


def run(options: Namespace) -> int:
    try:
        count = gpu_count()
    except NoGpuError as error:
        console.tell(f"{error}; commands will use the NumPy reference")
        if not options.json and BUILT.is_dir():
            console.show(f"cubins: {BUILT}\nheaders: {_HEADERS}")
        return 0
    for gpu in map(Device, range(count)):
        files = library.candidates(gpu, "libhough")
        problem = gpu.problem or library.problem(gpu)
        about = {
            "device": gpu.index,
            "name": gpu.name,
            "architecture": gpu.architecture,
            "multiprocessors": gpu.multiprocessors,
            "memory": gpu.memory,
            "shared_per_block": gpu.shared_per_block,
            "driver": "{}.{}".format(*driver_version()),
            "cubins": str(files[0].parent) if files else None,
            "headers": str(_HEADERS),
            "usable": problem is None,
            "problem": problem,
        }
        if options.json:
            console.show_json(about)
        else:
            console.show(
                f"GPU {gpu.index}: {gpu.name}, {about['architecture']}, {gpu.multiprocessors} "
                f"multiprocessors, {readable_size(gpu.memory)}, CUDA {about['driver']}\n"
                + (f"  unusable: {problem}" if problem else f"  cubins: {about['cubins']}")
            )
    if not options.json:
        console.show(f"headers: {_HEADERS}")
    return 0
