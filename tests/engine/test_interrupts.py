"""Ctrl-C at every line of a call, and signals to a command."""

import ast
import contextlib
import contextvars
import itertools
import linecache
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import pyhough
from pyhough import DeviceArray, observe
from pyhough.arrays import copies, pinned
from pyhough.driver import memory
from pyhough.engine import pieces
from tests.engine import caller
from tests.helpers import ROOT, SAXPY

pytestmark = pytest.mark.spawns
IMAGES = np.random.default_rng(0).integers(0, 256, (2, 6, 90), np.uint8) // 200 * np.uint8(255)
TRACED = str(ROOT / "pyhough"), contextlib.__file__


def interrupted(work, moments):
    """Raise KeyboardInterrupt at these of pyhough's lines, and say whether the first one came."""
    lines, seen = itertools.count(1), 0

    def trace(frame, event, _):
        nonlocal seen
        # An interrupt that comes between taking a lock and its block is Python's to guard against.
        if event == "line" and not at_a_with(frame):
            seen = next(lines)
            if seen in moments:
                sys.setprofile(resume)  # Python stops tracing once a tracer has raised.
                raise KeyboardInterrupt
        return trace if frame.f_code.co_filename.startswith(TRACED) else None

    def resume(*_):
        sys.settrace(trace)

    hook, sys.unraisablehook = sys.unraisablehook, id  # A destructor can only drop an interrupt.
    try:
        sys.settrace(trace)
        contextvars.copy_context().run(work)
    except KeyboardInterrupt:
        pass
    finally:
        sys.setprofile(None)
        sys.settrace(None)
        sys.unraisablehook = hook
    return seen >= moments[0]


def at_a_with(frame):
    return linecache.getline(frame.f_code.co_filename, frame.f_lineno).lstrip().startswith("with ")


@pytest.fixture
def watched_pins(monkeypatch):
    """Small arrays count as large, and memory that is freed while it is pinned is listed."""
    pyhough.release_memory()
    monkeypatch.setattr(pinned, "CHUNK_BYTES", 300)
    monkeypatch.setattr(copies, "SMALLEST_STAGED", 100)
    monkeypatch.setattr(copies, "SMALLEST_PINNED_RESULT", 100)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 300)
    addresses, pin = set(), memory.pin
    monkeypatch.setattr(memory, "pin", lambda at, size: addresses.add(at) or pin(at, size))
    yield addresses
    pyhough.release_memory()
    pyhough.Device().in_flight.clear()


def on_a_stream(image):
    with pyhough.on_stream(pyhough.Stream()):
        return pyhough.distance_transform(DeviceArray.from_host(image)).numpy()


def after_a_release(image):
    result = pyhough.gray(image).copy()
    pyhough.release_memory()
    return result


CALLS = {
    "strips": (pyhough.sobel, pyhough.sobel),
    "out": (lambda image: pyhough.gray(image, out=np.empty_like(image)), pyhough.gray),
    "report": (pyhough.count_nonzero, pyhough.count_nonzero),
    "graph": (on_a_stream, pyhough.distance_transform),
    "release": (after_a_release, pyhough.gray),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("again_after", [None, 3], ids=["once", "twice"])
def test_no_interrupt_spoils_a_later_call(name, again_after, watched_pins):
    (job, reference), (first, second) = CALLS[name], IMAGES
    want = reference(second, device="cpu")
    with pyhough.Device():  # An interrupt may leave a context current, so let it be this one.
        for moment in itertools.count(1, 1 if again_after is None else 7):
            moments = [moment, again_after and moment + again_after]
            came = interrupted(lambda: job(first.copy()), moments)
            assert_array_equal(job(second.copy()), want, f"after line {moment}")
            held = {ours.ctypes.data for ours in pinned._pinned.values()}
            assert not [
                at for at in watched_pins - held if memory.pointer_attribute("BUFFER_ID", at)
            ]
            watched_pins &= held
            if not came:
                break
    assert moment > 100
    other = threading.Thread(target=after_a_release, args=[second], daemon=True)
    other.start(), other.join(20)
    assert not other.is_alive(), "a lock is still held"


def test_a_destructor_that_is_observed_sets_no_context_variable():
    """The garbage collector may run it while NumPy sets one, which corrupts Python 3.11."""
    seen = []
    with observe.watch(observe.Observer()):
        observe.announce(lambda _: seen.append(dict(contextvars.copy_context())))
        assert seen == [dict(contextvars.copy_context())]


def test_a_block_that_ends_late_brings_no_observer_back():
    with observe.watch(observe.Observer()):
        unfinished = observe.only()
        unfinished.__enter__()
    with observe.watch(second := observe.Observer()), observe.watch(third := observe.Observer()):
        del unfinished
        assert observe.observers() == (second, third)
    assert observe.observers() == ()


def test_no_loop_or_try_stands_directly_under_a_lock():
    """Python does not guard their jumps, so an interrupt there would leave the lock held."""
    unguarded = ast.For, ast.While, ast.Try, ast.comprehension
    assert not [
        (path.name, block.lineno)
        for path in ROOT.glob("pyhough/**/*.py")
        for block in ast.walk(ast.parse(path.read_text()))
        if isinstance(block, ast.With) and ast.unparse(block.items[0]).endswith("_lock")
        if any(isinstance(part, unguarded) for part in ast.walk(block))
    ]


def test_later_work_follows_an_interrupted_launch():
    saxpy = pyhough.Module(SAXPY).kernel("saxpy", "float a, const float* x, float* y, u32 count")
    ones, stream = DeviceArray.from_host(np.ones(9, "f4")), pyhough.Stream()
    total = caller.zeros_like(ones)
    for moment in itertools.count(1):
        caller.stall(stream, 200_000)
        came = interrupted(lambda: saxpy(1, 9, 1.0, ones, total, 9, stream=stream), [moment])
        total.upload(np.zeros(9, "f4"))
        stream.synchronize()
        assert not total.numpy().any(), f"after line {moment}"
        if not came:
            break


def command(*words, folder, sent, **options):
    def heed():
        signal.signal(sent, signal.SIG_DFL)

    return subprocess.Popen([sys.executable, *words], cwd=folder, preexec_fn=heed, **options)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_half_written_file(sent, tmp_path):
    page = Image.fromarray(np.tile(IMAGES[0], (40, 4)))
    page.save(tmp_path / "book.tif", save_all=True, append_images=[page] * 300)
    pytest.importorskip("av")
    words = "-m", "pyhough", "deskew", "book.tif", "--cpu", "--json", "-oout/", "--format=mkv"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with command(*words, "--keep-size", folder=tmp_path, sent=sent, **pipes) as child:
        child.stdout.readline(), child.stdout.readline()
        assert any((tmp_path / "out").iterdir())
        child.send_signal(sent)
        assert child.wait(20) == 128 + sent and b"Traceback" not in child.stderr.read()
    assert not any((tmp_path / "out").iterdir())


def test_ctrl_c_ends_a_command_that_is_stuck_in_the_driver(tmp_path):
    code = """
import ctypes, pyhough.__main__, pyhough.cli.main
def stuck():  # A second lock of a mutex never returns, and no signal interrupts it.
    mutex, lock = ctypes.create_string_buffer(64), ctypes.CDLL(None).pthread_mutex_lock
    lock(mutex), print(flush=True), lock(mutex)
pyhough.cli.main.main = stuck
pyhough.__main__.main()
"""
    with command("-c", code, folder=tmp_path, sent=signal.SIGINT, stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            time.sleep(0.2)
            child.send_signal(signal.SIGINT)
            assert child.wait(10) == 130
        finally:
            child.kill()
