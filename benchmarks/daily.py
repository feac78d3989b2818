"""Figures of daily use: folders, start-up, the host's share, memory over time and large images."""

import contextlib
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
from PIL import Image

import pyhough
from benchmarks import clocks, peers, workloads
from pyhough import DeviceArray
from pyhough.cli.main import main as command
from pyhough.driver.calls import cu

PHOTO = workloads.DATA / "coffee.png"
THREADS = min(16, len(os.sched_getaffinity(0)))


def process(*words):
    line = [sys.executable, "-m", "pyhough", *map(str, words)]
    return clocks.once(partial(subprocess.run, line, check=True, capture_output=True))


def folders(folder):
    photos, out = folder / "photos", folder / "out"
    photos.mkdir(), out.mkdir()
    paths = [photos / f"{number:03}.jpg" for number in range(400)]
    rgb = workloads.photo(PHOTO, "4K")

    def threaded(work, files):
        with ThreadPoolExecutor(THREADS) as pool:
            for _ in pool.map(work, files):
                pass

    def opencv(path, draws=False):
        image = cv2.imread(path, cv2.IMREAD_COLOR if draws else cv2.IMREAD_GRAYSCALE)
        gray = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if draws else image
        lines = cv2.HoughLinesP(cv2.Canny(gray, 100, 200), 1, np.pi / 180, 500, None, 300, 10)
        if draws:
            for x0, y0, x1, y1 in np.reshape([] if lines is None else lines, (-1, 4))[:50]:
                cv2.line(image, (x0, y0), (x1, y1), (40, 0, 255), 7)
            cv2.imwrite(out / f"{path.stem}.png", image)

    def ours(*words, files):
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            assert command([*map(str, files), "--json", "-o", str(out), *words]) == 0

    def save(path):
        Image.fromarray(np.roll(rgb, 7 * int(path.stem), 1)).save(path, quality=90)

    threaded(save, paths)
    cv2.setNumThreads(1)  # the files are the parallel work
    rows = {
        "pyhough --no-image --json": (400, partial(ours, "--no-image")),
        "with PNG overlays": (256, ours),
        "with JPEG overlays": (128, partial(ours, "--format", "jpg")),
        "--no-image --json --decoder gpu": (400, partial(ours, "--no-image", "--decoder", "gpu")),
        "the same decoder, with PNG overlays": (400, partial(ours, "--decoder", "gpu")),
        "OpenCV: imread, Canny, HoughLinesP": (64, partial(threaded, opencv)),
        "the same, with PNG overlays": (48, partial(threaded, partial(opencv, draws=True))),
    }
    print(f"4K JPEGs on {THREADS} threads, files a second:")
    for name, (count, work) in rows.items():
        if "decoder" in name and not (find_spec("nvidia") and find_spec("nvidia.nvimgcodec")):
            continue
        work(files=paths[: 96 if "decoder" in name else THREADS])  # starting has a row of its own
        runs = 3 if "decoder" in name else 1  # Each of them takes about a second.
        times = []
        for _ in range(runs):
            for path in out.iterdir():  # Gigabytes of earlier outputs would time the disk.
                path.unlink()
            times.append(clocks.once(partial(work, files=paths[:count])))
        print(f"  {name}: {count / statistics.median(times):.0f}")


def scans(folder):
    """Beside jdeskew, if that is installed."""
    faxes, grays, out = folder / "faxes", folder / "grays", folder / "out"
    faxes.mkdir(), grays.mkdir(), out.mkdir()
    angles = np.random.default_rng(0).uniform(-10, 10, 64)

    def save(number):
        page = workloads.page(angles[number])
        Image.fromarray(page > 127).save(
            faxes / f"{number:03}.tif", compression="group4", dpi=(300, 300)
        )
        Image.fromarray(page).save(grays / f"{number:03}.jpg", quality=85, dpi=(300, 300))

    def ours(inputs, *words):
        with (
            contextlib.redirect_stdout(io.StringIO()) as text,
            contextlib.redirect_stderr(io.StringIO()),
        ):
            assert command(["deskew", str(inputs), "--json", "-o", str(out), *words]) == 0
        return [json.loads(line)["skew"] for line in text.getvalue().splitlines()]

    def theirs(inputs):
        from jdeskew.estimator import get_angle

        few = sorted(inputs.iterdir())[:THREADS]  # It takes seconds for each.
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(lambda path: -get_angle(cv2.imread(path, 0)), few))

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(save, range(len(angles))))
    for path in [*faxes.iterdir(), *grays.iterdir()]:  # A short run would mostly time its start.
        for copy in range(1, 4):
            path.with_stem(f"{copy * len(angles) + int(path.stem):03}").hardlink_to(path)
    angles = np.tile(angles, 4)
    ours(faxes / "000.tif", "--no-image")
    rows = {
        "Group 4 TIFF, written": partial(ours, faxes),
        "gray JPEG, written": partial(ours, grays),
        "gray JPEG, --no-image": partial(ours, grays, "--no-image"),
    }
    if find_spec("jdeskew"):
        rows["jdeskew: gray JPEG, measured only"] = partial(theirs, grays)
    print(f"A4 scans of 300 dpi on {THREADS} threads: pages a second; mean and worst error")
    for name, work in rows.items():
        start = time.perf_counter()
        found = np.array(work(), float)
        errors = abs(found - angles[: len(found)])
        pace = len(found) / (time.perf_counter() - start)
        print(f"  {name}: {pace:.0f}; {errors.mean():.3f}° and {errors.max():.3f}°")


def start_up(folder):
    # With compiled bytecode, as after pip install. The first run writes it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    times = [process(workloads.DATA / "text.png", "-o", folder) for _ in range(5)]
    bare = "from cuda.bindings import driver as d; d.cuInit(0); d.cuDevicePrimaryCtxRetain(0)"
    floor = [clocks.once(partial(subprocess.run, [sys.executable, "-c", bare])) for _ in range(3)]
    print(f"One small image, start to exit: {statistics.median(times):.2f} s")
    print(f"  a process that only opens the GPU: {statistics.median(floor):.2f} s")


def host_share(_):
    image = DeviceArray.from_host(np.ones((8, 16), np.uint8))
    out = DeviceArray((8, 16))
    calls = {
        "sobel, out=": partial(pyhough.sobel, image, out=out),
        "sobel, new array": partial(pyhough.sobel, image),
        "count_nonzero": partial(pyhough.count_nonzero, image),
        "hough_lines": partial(pyhough.hough_lines, image),
    }
    names = "cuLaunchKernel", "cuGraphLaunch", "cuStreamSynchronize"
    print("Host time of a call, less its launch and its wait, in µs:")
    for name, work in calls.items():
        work(), work(), image.device.synchronize()
        with mock.patch.multiple(cu, **dict.fromkeys(names, lambda *_: (0,))):
            print(f"  {name}: {1e3 * min(timeit.repeat(work, number=1000, repeat=7)):.1f}")


def launches(_):
    """Measure the host's time for a launch, with the GPU keeping up."""
    cupy, source = peers.cupy, workloads.DATA.with_name("examples") / "saxpy.cu"
    ours = pyhough.Module(source).kernel("saxpy", "float a, const float* x, float* y, u32 count")
    theirs = cupy.RawKernel(source.read_text(), "saxpy")
    x = cupy.ones(256, "f4")
    y = cupy.ones(256, "f4")
    stream = cupy.cuda.Stream(non_blocking=True)
    own_x, own_y = (DeviceArray.from_host(np.ones(256, "f4")) for _ in "xy")
    a, count = np.float32(2), np.uint32(256)

    def report(name, launch):
        times = timeit.repeat(launch, cupy.cuda.Device().synchronize, number=500, repeat=21)
        print(f"  {name}: {1e6 * statistics.median(times) / 500:.1f}")

    print("Launching a kernel of four arguments, in µs:")
    with stream:
        report("CuPy's RawKernel, on a stream", lambda: theirs((1,), (256,), (a, x, y, count)))
        with pyhough.on_stream(stream):
            report("Kernel, inside on_stream", lambda: ours(1, 256, 2.0, own_x, own_y, 256))
            report("the same, with CuPy's arrays", lambda: ours(1, 256, 2.0, x, y, 256))
    report("Kernel, with stream=", lambda: ours(1, 256, 2.0, own_x, own_y, 256, stream=stream))
    report("Kernel, on the legacy stream", lambda: ours(1, 256, 2.0, own_x, own_y, 256))


def from_c(folder):
    """benchmarks/calls.c makes the same calls, in the same order."""
    hosts = (
        workloads.gray(PHOTO, "4K")[:400, :600].copy(),
        workloads.photo(PHOTO, "4K"),
        workloads.mask(PHOTO, "4K"),
    )
    paths = [folder / name for name in ("small.pgm", "photo.ppm", "mask.pgm")]
    for path, values in zip(paths, hosts, strict=True):
        pyhough.write_image(path, values)
    root, program = workloads.DATA.parent, "build/examples/calls"
    subprocess.run(["make", "-s", program, f"PYTHON={sys.executable}"], cwd=root, check=True)
    times = subprocess.check_output([root / program, *paths], text=True).split()

    small, photo, mask = map(DeviceArray.from_host, hosts)
    calls = {
        "sobel 600×400": partial(pyhough.sobel, small, out=DeviceArray(small.shape)),
        "count_nonzero 4K": partial(pyhough.count_nonzero, mask),
        "canny 4K": partial(pyhough.canny, photo, out=DeviceArray(mask.shape)),
        "distance 4K": partial(pyhough.distance_transform, mask, out=DeviceArray(mask.shape, "f4")),
        "hough_lines 4K": partial(pyhough.hough_lines, mask, threshold=500),
        "find_lines 4K": partial(pyhough.find_lines, photo),
        "find_segments 600×400": partial(pyhough.find_segments, small),
        "find_circles 600×400": partial(pyhough.find_circles, small),
        "page_skew 600×400": partial(pyhough.page_skew, small),
        "stereo 600×400": partial(
            pyhough.stereo, small, small, 64, out=DeviceArray(small.shape, "f4")
        ),
        "find_lines 4K, on the host": partial(pyhough.find_lines, hosts[1]),
        "distance 4K, on the host": partial(
            pyhough.distance_transform, hosts[2], out=np.empty(mask.shape, "f4")
        ),
    }
    print("A call and the wait for it, in µs, from C and from Python:")
    for (name, call), in_c in zip(calls.items(), times, strict=True):
        in_python = clocks.wall(lambda call=call: (call(), small.device.synchronize()))
        print(f"  {name}: {in_c}, {1e6 * in_python:.1f}")


def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def as_stack(image):
    """Cut an image's rows into slices of 16."""
    return image[: len(image) // 16 * 16].reshape(-1, 16, image.shape[1])


def jobs(disparities):
    return {
        "find_lines": pyhough.find_lines,
        "hough_lines": partial(pyhough.hough_lines, threshold=10**6),
        "find_segments": pyhough.find_segments,
        "find_circles": pyhough.find_circles,
        "page_skew": pyhough.page_skew,
        "deskew": partial(pyhough.deskew, angle=3),
        "canny": pyhough.canny,
        "sobel": pyhough.sobel,
        "count_nonzero": pyhough.count_nonzero,
        "distance_transform": pyhough.distance_transform,
        "volume": lambda image: pyhough.distance_transform(as_stack(image), volume=True),
        "stereo": lambda image: pyhough.stereo(image, image, disparities),
        "depth": partial(pyhough.depth, focal=1000, baseline=0.1),
    }


def memory_over_time(_):
    rng = np.random.default_rng(0)
    device = pyhough.Device()
    mask = workloads.mask(PHOTO, "4K")
    calls = list(jobs(16).values())
    pyhough.release_memory()
    for number in range(5000):
        height, width = rng.integers(16, 500 if number % 7 else 2160, 2)
        image = mask[:height, :width].copy()
        image = DeviceArray.from_host(image) if number % 5 == 0 else image
        for _repeat in range(2):  # the second builds a graph
            calls[number % len(calls)](image)
        if number + 1 in (1000, 3000, 5000):
            with device:
                used = device.memory - cu.cuMemGetInfo()[1]
            print(
                f"After {2 * number + 2:,} calls: host {resident() / 1e6:.0f} MB, "
                f"GPU {used / 1e6:.0f} MB, of which pyhough's {device.memory_held() / 1e6:.1f}"
            )


def kept_results(_):
    image, device = workloads.gray(PHOTO, "4K"), pyhough.Device()
    pyhough.release_memory()
    before, kept = resident(), [pyhough.sobel(image) for _ in range(1000)]
    which = cu.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE
    with device:
        pinned = sum(
            a.nbytes for a in kept if not cu.cuPointerGetAttribute(which, a.ctypes.data)[0]
        )
    print(
        f"1,000 4K results of {1000 * image.nbytes / 1e6:,.0f} MB in all: host "
        f"+{(resident() - before) / 1e6:,.0f} MB, of which {pinned / 1e6:,.0f} are pinned "
        f"(the bound is {device.allocator.pinned_limit / 1e6:,.0f}); "
        f"GPU {device.memory_held() / 1e6:.0f} MB"
    )


def large_images(folder):
    small, device = workloads.mask(PHOTO, "4K"), pyhough.Device()
    images = [DeviceArray.from_host(image) for image in (small, np.tile(small, (5, 2)))]
    print("Ten times 4K, as multiples of 4K's time and device memory:")
    for name, job in jobs(16).items():
        figures = []
        for image in images:
            pyhough.release_memory()
            before = device.memory_held()
            taken = clocks.wall(
                lambda job=job, image=image: (job(image), device.synchronize()), 0.05
            )
            result = job(image)
            figures.append((taken, device.memory_held() - before))
            del result
        print("  {}: {:.1f} and {:.1f}".format(name, *np.divide(*figures[::-1])))

    largest = folder / "largest.pgm"
    pyhough.write_image(largest, np.tile(workloads.gray(PHOTO, "8192²"), (2, 2)))
    for words in (
        ("lines", "--no-image"),
        ("count",),
        ("sobel", "-o", folder / "out.pgm"),
        ("distance", "-e", "0.2", "--no-image"),
    ):
        print(f"2^28 pixels, pyhough {words[0]}: {process(*words, largest):.1f} s")


def main():
    steps = (
        folders,
        scans,
        start_up,
        host_share,
        launches,
        from_c,
        memory_over_time,
        kept_results,
        large_images,
    )
    parts = {step.__name__: step for step in steps}
    print(pyhough.Device().name)
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
