"""Many files: order, names, resuming, several GPUs and early ends."""

import json
import os
import signal
import subprocess
import sys
import termios
from pathlib import Path

import numpy as np
import pytest

from pyhough import read_image, write_image
from tests.helpers import python


def make(*names):
    for number, name in enumerate(names, 1):
        Path(name).parent.mkdir(exist_ok=True)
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
