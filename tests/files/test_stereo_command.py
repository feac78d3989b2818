"""`pyhough stereo`: its outputs, calibrations, sequences and advice."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyhough
from pyhough import read_image, write_image
from tests.files.test_pages import clip, files, records
from tests.helpers import python
from tests.jobs.test_stereo import textured

CALIBRATION = """\
cam0=[200 0 30; 0 100 10; 0 0 1]
cam1=[200 0 32; 0 100 10; 0 0 1]
doffs=2
baseline=150
width=64
height=24
ndisp=12
"""
LEFT, RIGHT = textured((24, 64), 4)
PAIR = "stereo", "l.png", "r.png"


@pytest.fixture
def cli(cli):
    write_image("l.png", LEFT), write_image("r.png", RIGHT)
    Path("calib.txt").write_text(CALIBRATION)
    return cli


def read_cloud(path):
    header, body = Path(path).read_bytes().split(b"end_header\n", 1)
    lines = header.decode().splitlines()
    assert lines[:2] == ["ply", "format binary_little_endian 1.0"]
    types = {"float": "<f4", "uchar": "u1"}
    fields = [line.split()[1:] for line in lines if line.startswith("property")]
    vertices = np.frombuffer(body, [(name, types[kind]) for kind, name in fields])
    assert f"element vertex {len(vertices)}" in lines
    return vertices


def test_errors_stages_and_exact_values(cli):
    write_image("t.png", np.full(LEFT.shape, 10))
    out = cli(*PAIR, "-n6", "--truth", "t.png", "--truth-scale", 2, "-d", "levels", "--json")[1]
    error = abs(pyhough.stereo(LEFT, RIGHT, 6, device="cpu") - 5)
    assert json.loads(out)["bad_pixels"] == pytest.approx(100 * np.mean(error > 1))
    assert json.loads(out)["mean_error"] == pytest.approx(error.mean())
    assert read_image("l.disparity.png").shape == (24, 64, 3)
    assert [read_image(f"l.level{n}.png").shape for n in (0, 3)] == [(24, 64), (3, 8)]
    cli(*PAIR, "--cpu", "--cross-check", "-o", "c.pfm")
    assert np.isposinf(read_image("c.pfm")[:, 0]).all()


@pytest.mark.parametrize("preset", ["accurate", "fast", "classic"])
def test_no_least_confidence_gives_a_depth_at_every_pixel(cli, preset):
    words = "--calib", "calib.txt", "--depth", "z.npy", "--min-confidence", 0, "--preset", preset
    assert cli(*PAIR, "--cpu", *words)[0] == 0 and np.isfinite(np.load("z.npy")).all()


def test_a_score_counts_negative_truths(cli):
    truth = np.full(LEFT.shape, np.inf)
    truth[:18, 8:-8], truth[18:, 8:-8] = -4, 3
    write_image("t.pfm", truth)
    words = "-n16", "--min-disparity=-8", "--truth", "t.pfm", "--cpu", "--json"
    assert json.loads(cli("stereo", "r.png", "l.png", *words)[1])["bad_pixels"] == 25


def test_the_survey_leaves_no_stage_and_no_trace(cli):
    cli(*PAIR, "--cpu", "--align", "--levels", 1, "-d", "all", "-o", "out/")
    stages = {name.split(".")[1] for name in files() if name.startswith("out")}
    assert stages == {"aligned", "level0", "disparity", "confidence"}
    trace = cli(*PAIR, "-n8", "--preset", "fast", "--levels", 1, "--trace")[2]
    assert "sweepWide" in trace and "crossCheck" not in trace


def test_kitti(cli):
    cli(*PAIR, "--cpu", "-n8", "--kitti", "--cross-check", "-o", "k.png")
    want = pyhough.stereo(LEFT, RIGHT, 8, check=True, device="cpu")
    assert_array_equal(read_image("k.png"), np.nan_to_num(256 * want))
    cli("stereo", "l.png", "l.png", "--cpu", "-n8", "--kitti", "-o", "k.png")
    assert (read_image("k.png") == 1).all()
    status, _, error = cli("stereo", "r.png", "l.png", "--cpu", "--min-disparity", -8, "--kitti")
    assert status == 1 and "from 0 to under 256" in error


def test_depth_and_cloud_from_a_calibration(cli):
    colours = np.stack([LEFT, LEFT // 2, 255 - LEFT], -1)
    write_image("l.png", colours), write_image("r.png", np.stack([RIGHT, RIGHT // 2, ~RIGHT], -1))
    words = "--calib", "calib.txt", "--depth", "z.npy", "--cloud", "a.ply", "-d", "confidence"
    status, out, error = cli(*PAIR, *words, "--json")
    found, cloud, kept = json.loads(out), read_cloud("a.ply"), read_image("l.confidence.png") >= 64
    assert (status, error, found["disparities"], found["points"]) == (0, "", 12, kept.sum())
    assert (found["depth"], found["cloud"]) == ("z.npy", "a.ply")
    (y, x), z = kept.nonzero(), np.load("z.npy")
    assert 0.8 < kept.mean() < 1 and np.isnan(z[~kept]).all()
    z = z[kept]
    assert np.median(z) == pytest.approx(5000, rel=1e-3)
    assert_allclose([cloud[n] for n in "xyz"], [z * (x - 30) / 200, z * (y - 10) / 100, z], 1e-6)
    assert_array_equal([cloud[n] for n in ("red", "green", "blue")], colours[kept].T)


def test_a_focal_length_and_a_baseline(cli):
    rig = "--cpu", "--focal", 80, "--baseline", 0.1, "--min-confidence", 0, "--cloud", "a.ply"
    cli(*PAIR, *rig)
    cloud = read_cloud("a.ply")
    assert len(cloud) == LEFT.size and abs(np.median(cloud["z"]) - 2) < 0.01
    assert abs(cloud["x"].mean()) < 0.01 and (cloud["blue"] == LEFT.ravel()).all()
    assert "cloud is empty" in cli("stereo", "l.png", "l.png", *rig)[2]
    assert len(read_cloud("a.ply")) == 0


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CALIBRATION.replace("\n", "\r\n"),
        CALIBRATION.replace("=", " = ").replace("200 0 ", "2e2, 0, ") + "\n# a note = this",
    ],
)
def test_calibrations_as_people_save_them(cli, text):
    Path("other.txt").write_text(text, newline="")
    for name in "calib", "other":
        cli(*PAIR, "--cpu", "--calib", f"{name}.txt", "--cloud", f"{name}.ply")
    assert Path("calib.ply").read_bytes() == Path("other.ply").read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("baseline=150", "", "calib.txt has no baseline"),
        ("cam0", "left", "has no cam0"),
        ("=150", "=150,5", "baseline must be a number, not '150, 5'"),
        ("=150", "=-150", "baseline must be"),
        ("=2\n", "=nan\n", "doffs must be a number"),
        ("[200 0 30; 0 100 10; 0 0 1]", "[200 0 0; 0 100 0; 30 10 1]", "cam0 must be"),
        ("ndisp=12", "doffs=3", "doffs twice"),
        ("width=64", "width=128", "is for views of 128x24, and these are 64x24"),
        ("ndisp=12", " " * 300_000, "no calibration"),
    ],
    ids=range(9),
)
def test_bad_calibrations(cli, old, new, message):
    Path("calib.txt").write_text(CALIBRATION.replace(old, new))
    status, _, error = cli(*PAIR, "--calib", "calib.txt", "--depth", "z.pfm")
    assert status == 1 and message in error and files() == ["calib.txt", "l.png", "r.png"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--depth z.pfm", "needs --calib"),
        ("--cloud a.ply --focal 3", "both --focal and --baseline"),
        ("--focal 3 --baseline 1", "add one of those"),
        ("--calib calib.txt --focal 3", "cannot go with"),
        ("--calib calib.txt --depth z.png", ".pfm .tif"),
        ("--calib calib.txt --cloud absent/a.ply", "no folder absent"),
        ("--calib calib.txt --depth z.pfm -o z.pfm", "another output"),
        ("--calib calib.txt --depth l.disparity.pfm --format pfm", "another output"),
        ("--calib calib.txt --depth t.pfm --truth t.pfm", "overwrite an input"),
        ("--calib calib.txt --depth . --truth l.depth.pfm", "overwrite an input"),
        ("--calib calib.txt --depth z.pfm --pages all", "name a folder/"),
        ("-o r.png", "overwrite an input"),
        ("-d aligned", "the stages are"),
    ],
)
def test_bad_usage(cli, words, message):
    status, _, error = cli(*PAIR, *words.split())
    assert status == 2 and message in error and files() == ["calib.txt", "l.png", "r.png"]


def test_folders_are_paired_by_name(cli):
    for name in "a/sub", "b/sub":
        Path(name).mkdir(parents=True)
    for left, right, disparity in ("1.png", "1.png", 3), ("sub/2.png", "sub/2.pgm", 6):
        for path, view in zip(
            (f"a/{left}", f"b/{right}"), textured((24, 64), disparity), strict=True
        ):
            write_image(path, view)
    write_image("a/0.png", LEFT), write_image("b/9.png", RIGHT)
    words = "stereo", "a", "b", "-r", "-j2", "--calib", "calib.txt", "--json"
    words += "--depth", "z/", "--format", "npy", "-o", "d/"
    status, out, error = cli(*words)
    assert status == 1 and [each["file"] for each in records(out)] == ["a/1.png", "a/sub/2.png"]
    assert "a/0.png is unpaired" in error and "b/9.png is unpaired" in error
    medians = [np.median(np.load(f"d/{name}.disparity.npy")) for name in ("1", "sub/2")]
    assert_allclose(medians, [3, 6], atol=0.01)
    assert_allclose(np.nanmedian(np.load("z/sub/2.depth.npy")), 200 * 150 / 8, rtol=1e-3)
    assert "2 skipped" in cli(*words, "--skip-existing")[2]

    assert "only one is a folder" in cli("stereo", "a", "r.png")[2]
    assert "none is paired" in cli("stereo", "a", "b/sub")[2]
    assert "one pair's" in cli("stereo", "a", "b", "--truth", "l.png")[2]


@pytest.mark.standin
@pytest.mark.spawns
def test_a_sequence_fits_a_small_card_on_a_machine_with_many_cores(cli):
    for folder, view in ("a", LEFT), ("b", RIGHT):
        Path(folder).mkdir()
        for number in range(12):
            write_image(f"{folder}/{number}.png", view)
    code = """
import os, pyhough.cli.main
os.sched_getaffinity = lambda _: range(16)
raise SystemExit(pyhough.cli.main.main())
"""
    # Room for about seven solves, as 4 GB has at 1080p.
    done = python("-c", code, "stereo", "a", "b", "-n32", "--no-image", STANDIN_MEMORY=3_000_000)
    assert done.returncode == 0, done.stderr


def test_videos_are_paired_by_frame(cli):
    clip("l.mp4", 2), clip("r.mp4", 3)
    words = [
        "--cpu",
        "-n4",
        "--focal",
        "9",
        "--baseline",
        "1",
        "--offset",
        "1",
        "--cloud",
        "c/",
        "--json",
    ]
    status, out, error = cli("stereo", "l.mp4", "r.mp4", *words)
    assert status == 1 and "only one of l.mp4 and r.mp4" in error
    assert [each["cloud"] for each in records(out)] == [f"c/l.f00000{n}.cloud.ply" for n in (0, 1)]
    assert len(list(pyhough.read_pages("l.disparity.mp4"))) == 2


def test_views_of_two_sizes(cli):
    write_image("r.png", RIGHT[1:])
    status, _, message = cli(*PAIR)
    assert status == 1 and "64x24 and 64x23" in message


@pytest.mark.parametrize(
    ("spoil", "words", "advice"),
    [
        (lambda left, right: (left, right), "", None),
        (lambda left, right: (right, left), "", "seem swapped"),
        (lambda left, right: (left, right), "-n 16", "try -n 48"),
        (lambda left, right: (left[1:], right[:-1]), "", "try --align"),
        (lambda left, right: (left[1:], right[:-1]), "--align", None),
        (lambda left, right: (left, right[::-1]), "-n 128", "must be rectified"),
        (lambda left, right: (0 * left, 0 * right), "", "no texture"),
    ],
)
def test_advice(cli, photo, spoil, words, advice):
    views = (photo(f"motorcycle_{n}.png")[140:300:2, 200:600:2] for n in ("left", "right"))
    for name, view in zip("lr", spoil(*views), strict=True):
        write_image(f"{name}.png", view)
    status, _, error = cli(*PAIR, "--cpu", "--preset", "fast", "--levels", 1, *words.split())
    assert status == 0 and error.count("\n") == bool(advice) and (advice or "") in error, error
