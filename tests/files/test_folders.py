"""Many files: order, names, resuming, several GPUs and early ends."""

import json
import os
import signal
import subprocess
import sys
import termios
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyhough import CudaError, read_image, write_image
from pyhough.files import png_files
from pyhough.folders import names
from pyhough.folders.crowding import Turnstile
from tests.helpers import python


def make(*names):
    for number, name in enumerate(names, 1):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        write_image(name, np.arange(40)[None] < number)


def records(out):
    return [json.loads(line) for line in out.splitlines()]


def test_results_keep_their_order_and_one_bad_file_stops_none(cli):
    make(*(f"in/{n:02}.png" for n in range(30)))
    Path("in/07.png").write_text("damaged")
    Path("in/notes.txt").write_text("not an input")
    status, out, error = cli("count", "in", "-j", 4, "--json")
    assert status == 1 and [r["count"] for r in records(out)] == [n for n in range(1, 31) if n != 8]
    assert "in/07.png" in error and error.endswith("29 done, 1 failed\n")


def test_each_file_is_opened_once_and_few_at_a_time(cli, monkeypatch):
    make(*(f"in/{n}.png" for n in range(300)))
    opening, read, files, counts = Path.open, png_files._read, [], []

    def opened(path, *arguments):
        files.append(opening(path, *arguments))
        return files[-1]

    def slowly(*arguments):
        time.sleep(0.2)
        counts.append(sum(not file.closed for file in files))
        return read(*arguments)

    monkeypatch.setattr(Path, "open", opened)
    monkeypatch.setattr(png_files, "_read", slowly)
    assert cli("count", "in", "--cpu", "-j", 60)[0] == 0
    assert len(files) == 300 and all(file.closed for file in files) and max(counts) < 130


def test_inputs_with_one_name_keep_their_own_outputs(cli):
    make("x/a.png", "y/a.png", "y/a.pgm", "b.png", "b.sobel.png")
    before = Path("b.sobel.png").read_bytes()
    out = cli("sobel", "x", "y", "b.png", "b.sobel.png", "--json")[1]
    outputs = [record["output"] for record in records(out)]
    assert outputs[:3] == ["x-a.sobel.png", "a.pgm.sobel.png", "y-a.sobel.png"]
    assert len({read_image(name).tobytes() for name in outputs}) == 5
    assert Path("b.sobel.png").read_bytes() == before


def test_resuming_in_the_inputs_own_folder(cli):
    make("a.png", "b.png")
    cli("sobel", "a.png")
    status, out, error = cli("sobel", ".", "--skip-existing", "--json")
    assert status == 0 and [r["file"] for r in records(out)] == ["b.png"] and "1 skipped" in error


@pytest.mark.spawns
def test_a_terminal_gets_a_progress_bar(cli):
    make("a.png", "b.png")
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    command = [sys.executable, "-m", "pyhough", "count", "."]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, text=True)
    assert done.stdout == "a.png: 1 of 40\nb.png: 2 of 40\n" and b"0/2" in os.read(screen, 9999)
    os.close(screen), os.close(terminal)


def test_an_empty_folder(cli):
    assert cli("sobel", ".")[::2] == (1, "pyhough: . holds no images\n")


@pytest.mark.standin
@pytest.mark.parametrize("gpus", ["0,1", "all"])
def test_files_spread_over_gpus(cli, gpus):
    make("a.png", "b.png", "c.png")
    found = records(cli("count", ".", "-g", gpus, "--json")[1])
    assert [(r["device"], r["count"]) for r in found] == [(0, 1), (1, 2), (0, 3)]


@pytest.mark.standin
def test_a_sticky_error_stops_the_batch(cli):
    make(*(f"{name}.png" for name in "abcde"))
    done = python("-m", "pyhough", "sobel", ".", "-j1", STANDIN_FAULT_AT_LAUNCH=3)
    assert done.returncode == 1 and "c.png: cu" in done.stderr and "ILLEGAL_ADDRESS" in done.stderr
    assert "2 left undone, from d.png" in done.stderr
    assert sorted(path.name for path in Path().glob("*.sobel.png")) == [
        "a.sobel.png",
        "b.sobel.png",
    ]


@pytest.mark.spawns
@pytest.mark.parametrize("status", [130, 141], ids=["ctrl-c", "closed pipe"])
def test_early_ends_are_quiet_and_leave_whole_files(cli, status):
    write_image("a.png", np.random.default_rng(0).random((400, 400)))
    with subprocess.Popen(
        [sys.executable, "-m", "pyhough", "sobel", "-j3", *["a.png"] * 300],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT) if status == 130 else process.stdout.close()
        assert process.wait(20) == status and process.stderr.read() == b""
    assert {read_image(path).shape for path in Path().iterdir()} == {(400, 400)}
    assert len(list(Path().iterdir())) < 300


def tree(root="."):
    return sorted(str(path) for path in Path(root).rglob("*") if path.is_file())


def test_a_tree_is_mirrored_in_any_format(cli):
    make("in/a.png", "in/x/a.png", "in/x/y/a.pgm")
    Path("in/x/loop").symlink_to("..")
    for _ in range(2):
        status, _, error = cli(
            "distance", "in", "--recursive", "-o", "in/new/out", "--format", ".NPY"
        )
        assert status == 0 and "3 done" in error and "in/x/loop" in error
    assert tree("in/new") == [f"in/new/out/{sub}a.distance.npy" for sub in ("", "x/", "x/y/")]
    assert np.load("in/new/out/x/a.distance.npy")[0, -1] == 38
    assert (
        cli("sobel", "in/a.png", "-o", "one")[0] == 2
        and cli("sobel", "in/a.png", "-o", "one/")[0] == 0
    )


def test_whatever_is_passed_over_or_replaced_is_counted_and_named(cli):
    make("in/cat.png", "in/cat.edge.png", "in/cat.lines.png", "in/sub/a.png", "in/.hidden.png")
    Path("in/dog.jfif").write_bytes(Path("in/cat.png").read_bytes())
    for name in "abcde":
        Path(f"in/{name}.txt").touch()
    Path("in/clip.mp4").touch()
    status, out, error = cli("in", "-o", "in", "--json")
    assert status == 0 and [row["file"] for row in records(out)] == ["in/cat.png", "in/dog.jfif"]
    for part in (
        "5, for their suffix (name one to try it): in/a.txt, in/b.txt, in/c.txt and 2 more",
        "earlier outputs (name one to use it): in/cat.edge.png, in/cat.lines.png\n",
        "replaces 1 of them: in/cat.lines.png\n",
        "--recursive goes into them): in/sub\n",
        "in/.hidden.png",
        "in/clip.mp4",
    ):
        assert part in error


some_paths = st.builds(
    lambda folders, name: Path(*folders, name),
    st.lists(st.sampled_from(["a", "b", "a-a"]), max_size=5),
    st.sampled_from(
        ["a.png", "a.jpg", "a.png.png", "a-a.png", "b-a.png", "a.p0001.png", "a-2.png"]
    ),
)


@settings(max_examples=300)
@given(st.lists(some_paths, min_size=1, max_size=12), st.randoms())
def test_names_are_distinct_and_do_not_depend_on_order(paths, random):
    shuffled = random.sample(paths, len(paths))
    first, second = (
        sorted(zip(each, names.assign(each, {"b-a"}), strict=True)) for each in (paths, shuffled)
    )
    given_names = {name for _, name in first}
    assert first == second and len(given_names - {"b-a"}) == len(paths)
    assert not {f"{name}.p0001" for name in given_names} & given_names


def test_naming_takes_linear_time(monkeypatch):
    def steps(count):
        taken = []
        sys.setprofile(lambda *_: taken.append(None))
        try:
            names.assign(
                [Path(f"{n}/a/a/a/a.png") for n in range(count)] + [Path("a.png")] * count,
                set(),
            )
        finally:
            sys.setprofile(None)
        return len(taken)

    assert steps(1000) < 11 * steps(100)


@pytest.mark.parametrize("inputs", [["x", "y"], ["x/a.png", "y/a.png"]])
def test_resuming_in_place_redoes_nothing(cli, inputs):
    make("x/a.png", "y/a.png")
    cli("sobel", *inputs, "-o", "x")
    before = tree()
    again = inputs if inputs == ["x", "y"] else before  # as a shell's */*.png gives them
    assert cli("sobel", *again, "-o", "x", "--skip-existing")[:2] == (0, "") and tree() == before


@pytest.mark.parametrize(
    "words",
    [
        "a.png -d edge -o a.edge.png",
        "a.png -o b.png --profile-out b.png",
        "a.png -d gray --profile-out a.gray.png",
        "a.png -d all --format npy",
    ],
)
def test_no_two_outputs_share_a_path(cli, words):
    make("a.png")
    assert cli(*words.split())[0] == 2 and tree() == ["a.png"]


def test_the_command_may_follow_options_and_a_mistyped_one_does_nothing(cli):
    make("scans/a.png")
    for words in "sobl scans", "-g 0 Sobel scans":
        assert cli(*words.split())[::2] == (
            2,
            f"pyhough: {words.split()[-2]} is no command and no file; did you mean sobel?\n",
        )
    assert tree() == ["scans/a.png"]
    assert (
        records(cli("-g", 0, "--json", "-o", "count", "sobel", "scans")[1])[0]["mode"]
        == "magnitude"
    )
    assert "put it first" in cli("--json", "count", "scans")[2]
    assert "lines" in records(cli("--json", "count")[1])[0]


def test_a_limit_on_threads_is_named(cli, monkeypatch):
    def start(_):
        raise RuntimeError("can't start new thread")

    make(*(f"{n}.png" for n in range(9)))
    monkeypatch.setattr(threading.Thread, "start", start)
    assert cli("count", ".", "-j", 8)[::2] == (
        1,
        "pyhough: can't start new thread; pass a lower -j\n",
    )
    assert cli("count", ".", "-j", 1)[0] == 0


@pytest.mark.spawns
@pytest.mark.parametrize("closing", [">&-", "2>&-", ">&- 2>&- <&-", "2>/dev/full"])
def test_closed_outputs_give_no_traceback(cli, closing):
    make("a.png", "b.png")
    command = f'"$0" -m pyhough sobel . {closing}'
    done = subprocess.run(["sh", "-c", command, sys.executable], capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr and len(tree()) == 4


@pytest.mark.spawns
def test_ctrl_c_during_the_imports():
    code = """
import os, runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, a: event == "import" and a[0] == "numpy" and os.kill(os.getpid(), 2))
runpy.run_module("pyhough", run_name="__main__")
"""
    done = python("-c", code, "devices")
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.standin
@pytest.mark.spawns
def test_a_folder_that_fits_one_file_at_a_time_finishes_with_many_threads(tmp_path):
    for number in range(12):
        write_image(tmp_path / f"{number}.png", np.eye(300, 400, number, bool))
    write_image(tmp_path / "5.png", np.eye(900, dtype=bool))
    words = "-m", "pyhough", "distance", tmp_path, "--no-image", "--json", "-j", 6
    done = python(*words, STANDIN_MEMORY=1_000_000)
    assert len(done.stdout.splitlines()) == 11, done.stderr
    assert done.stderr.count("out of memory") == 1 and "5.png" in done.stderr


def test_workers_that_run_out_of_memory_together_take_turns():
    turnstile, inside, everyone = Turnstile(4), [], threading.Barrier(4)

    def work(number, tries):
        tries.append(number)
        inside.append(number)
        try:
            if len(tries) == 1:
                everyone.wait()
                raise CudaError("", "cuMemAlloc", 2)
            time.sleep(0.01)
            if len(inside) > 1:
                raise MemoryError
            return number
        finally:
            inside.remove(number)

    with ThreadPoolExecutor(4) as pool:
        done = pool.map(lambda number: turnstile.run(partial(work, number, [])), range(4))
        assert list(done) == [0, 1, 2, 3]


@pytest.mark.parametrize("victim", ["calib.txt", "out/a.depth.npy"])
def test_no_output_replaces_an_input_or_another_output_through_a_link(cli, victim):
    write_image("a.png", np.eye(24, 40, dtype=bool))
    Path("calib.txt").write_text("cam0=[9 0 5; 0 9 3; 0 0 1]\ndoffs=1\nbaseline=2\n")
    Path("out").mkdir()
    Path("out/a.cloud.ply").symlink_to(Path("..", victim))
    words = "stereo a.png a.png -n 4 --cpu --calib calib.txt --cloud out/ --depth out/ --format npy"
    status, _, error = cli(*words.split())
    assert status == 1 and "would overwrite" in error
    assert Path("calib.txt").read_text().startswith("cam0")
