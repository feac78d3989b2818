"""Calibrations as their tools save them, and the command that takes them."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal

import pyhough
from pyhough import InputError, read_rig, write_image
from pyhough.folders.crowding import Turnstile
from tests.files.test_pages import film, records
from tests.files.test_stereo_command import read_cloud
from tests.jobs.test_rigs import (
    SIZE,
    assert_on_the_plane,
    numbers,
    photographed,
    with_rectification,
)

pytestmark = pytest.mark.usefixtures("cli")  # It gives each test a folder to work in.


def opencv(name, entries):
    file = cv2.FileStorage(name, cv2.FILE_STORAGE_WRITE)
    for key, value in entries.items():
        file.write(key, value)
    file.release()
    return [name]


def renamed(n, **names):
    return {names.get(key, key): value for key, value in n.items()}


def dumped(name, entries):
    Path(name).write_text(yaml.safe_dump(entries, default_flow_style=None))
    return name


def pose_of(n):
    return np.vstack([np.hstack([n["R"], n["T"]]), [0, 0, 0, 1]])


def pinhole(n, side):
    (fx, _, x), (_, fy, y), _ = n[f"K{side}"].tolist()
    lens = n[f"D{side}"][0].tolist()
    model = {"distortion_model": "radtan" if len(lens) > 4 else "equidistant"}
    return {
        "camera_model": "pinhole",
        "intrinsics": [fx, fy, x, y],
        "resolution": [*SIZE],
        **model,
    }, lens


def kalibr(n):
    (first, one), (second, other) = pinhole(n, 1), pinhole(n, 2)
    second |= {"distortion_coeffs": other, "T_cn_cnm1": pose_of(n).tolist()}
    return [dumped("camchain.yaml", {"cam0": first | {"distortion_coeffs": one}, "cam1": second})]


def euroc(n):
    body = np.vstack([np.c_[cv2.Rodrigues(np.array([1.0, 2, 3]))[0], [4, 5, 6]], [0, 0, 0, 1]])
    for side, pose in (1, body), (2, body @ np.linalg.inv(pose_of(n))):
        camera, lens = pinhole(n, side)
        matrix = {"rows": 4, "cols": 4, "data": pose.ravel().tolist()}
        yield dumped(f"{side}.yaml", camera | {"distortion_coefficients": lens, "T_BS": matrix})


def ros(
    n,
    names=("camera_matrix", "distortion_coefficients", "rectification_matrix", "projection_matrix"),
):
    for side in 2, 1:  # The right one comes first, which its projection shows.
        entries = {"image_width": SIZE[0], "image_height": SIZE[1]}
        entries["distortion_model"] = "plumb_bob" if n["D1"].size > 4 else "equidistant"
        for name, letter in zip(names, "KDRP", strict=True):
            values = n[f"{letter}{side}"].ravel().tolist()
            entries[name] = values if len(name) == 1 else {"rows": 3, "data": values}
        yield dumped(f"{side}.yaml", entries)


def kitti(n, raw_size=SIZE):
    text = "calib_time: 09-Jan-2012 13:57:47\n"
    for camera, side in enumerate("1212"):
        projection = n[f"P{side}"] * [1, 1, 1, 1 if camera > 1 else 2]
        entries = {"S": raw_size, "K": n[f"K{side}"], "D": n[f"D{side}"], "S_rect": SIZE}
        for name, values in (entries | {"R_rect": n[f"R{side}"], "P_rect": projection}).items():
            text += f"{name}_0{camera}: {' '.join(map(str, np.ravel(values)))}\n"
    Path("calib_cam_to_cam.txt").write_text(text)
    return ["calib_cam_to_cam.txt"]


def windows(n):
    text = Path(*opencv("a.yml", n)).read_text().split("\n", 1)[1].replace("data: [", "data:[")
    Path("a.yml").write_bytes(("\ufeff%YAML:1.0\n" + text).replace("\n", "\r\n").encode())
    return ["a.yml"]


def two_files(n):
    own = {key: n.pop(key) for key in ("K1", "D1", "K2", "D2")}
    return opencv("intrinsics.yml", renamed(own, K1="M1", K2="M2")) + opencv("extrinsics.yml", n)


def npz(n):
    np.savez("a.npz", **renamed(n, K1="mtxL", K2="mtxR", D1="distL", D2="distR"))
    return ["a.npz"]


FORMS = {
    "yml": lambda n: opencv("a.yml", n),
    "xml": lambda n: opencv("a.xml", renamed(n, K1="cameraMatrix1", K2="cameraMatrix2")),
    "json": lambda n: opencv("a.json", renamed(n, D1="dist_coeffs_left", D2="right_distortion")),
    "windows": windows,
    "two files": two_files,
    "npz": npz,
    "kalibr": kalibr,
    "euroc": euroc,
    "ros": ros,
    "ros message": lambda n: ros(n, "kdrp"),
    "kitti": kitti,
}


@pytest.mark.parametrize("lens", ["plain", "fisheye"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rig(form, lens):
    make = with_rectification if form.startswith(("ros", "kitti", "two")) else numbers
    want, found = read_rig(make(lens)), read_rig(*FORMS[form](make(lens)))
    assert_allclose(found.geometry(SIZE).q, want.geometry(SIZE).q, atol=1e-6)
    views = (rig.rectify(*photographed(lens), raw=True, device="cpu") for rig in (found, want))
    assert_array_equal(*views)


@pytest.mark.parametrize(
    ("form", "old", "new", "cause"),
    [
        ("kalibr", "pinhole", "eucm", "cam0 has the camera model eucm"),
        ("kalibr", "radtan", "fov", "the lens model fov"),
        ("kalibr", "distortion_model", "lens", "cam0 needs a camera_model and a distortion_model"),
        ("kalibr", "160", "752", "is for views of 752x120, and these are 160x120"),
        ("kalibr", "T_cn_cnm1", "T_cam_imu", "cam1 has no T_cn_cnm1"),
        ("kalibr", "cam1", "imu0", "has no cam1"),
        ("kalibr", "[150.0", "[[150.0", "cannot read camchain.yaml: while parsing"),
        ("yml", "82.", "320.", "principal point at 320, 58"),
        ("yml", "T:", "U:", "has no T"),
        ("yml", "D2:", "E:", "has no distortion"),
        ("yml", "152.", "x", "K1 must be 9 numbers"),
        ("yml", "K2:", "E:", "nor two cameras"),
    ],
)
def test_what_does_not_fit_is_refused_by_its_cause(form, old, new, cause):
    (name,) = FORMS[form](numbers())
    Path(name).write_text(Path(name).read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_rig(name).rectify(*photographed(), device="cpu")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"T": [0, 0, 0]}, "no baseline"),
        ({"T": [0.01, 0, 1]}, "no baseline"),
        ({"R": 2 * np.eye(3)}, "R must be a rotation"),
        ({"R": [0, 2, 0]}, "60° apart"),
        ({"D1": [0] * 13 + [0.1]}, "tilted sensor"),
    ],
)
def test_numbers_that_are_no_rig(change, cause):
    with pytest.raises(InputError, match=cause):
        read_rig(numbers() | change)


@pytest.mark.parametrize("entry", ["K_02", "K_03", "R_rect_02", "R_rect_03"])
def test_a_kitti_file_with_half_a_raw_camera(entry):
    (name,) = kitti(with_rectification())
    Path(name).write_text(Path(name).read_text().replace(entry, "other"))
    with pytest.raises(InputError, match=f"lacks.*{entry}"):
        read_rig(name)


def solved(cli, *words):
    status, out, error = cli("stereo", *words, "--cpu", "--json", "--cloud", "c/", "--depth", "z/")
    assert status == 0, error
    found = records(out)
    for row in found:
        cloud, depths = read_cloud(row["cloud"]), pyhough.read_image(row["depth"])
        assert np.isfinite(depths).sum() == len(cloud) and not np.isnan(depths).any()
        row["points"] = np.stack([cloud[axis] for axis in "xyz"], -1)
    return found


@pytest.mark.parametrize("shift", ["beside", "above"])
def test_folders_of_raw_views_become_clouds(cli, shift):
    for side, view in zip(("left", "right"), photographed(shift=shift), strict=True):
        Path(side).mkdir()
        write_image(f"{side}/{side}01.png", view * np.uint16(4) + 9000)
    (row,) = solved(cli, "left", "right", "--calib", *kalibr(numbers(shift=shift)), "-d", "all")
    assert (row["views"], row["width"]) == ("raw", 160) and Path(
        "left01.rectified_right.png"
    ).exists()
    assert_on_the_plane(row["points"])


@pytest.mark.parametrize(("name", "join"), [("a.png", np.vstack), ("a.mkv", np.hstack)])
def test_both_views_in_one_frame(cli, name, join):
    frame = join(photographed())
    film(name, [frame] * 2, "ffv1", "gray") if name == "a.mkv" else write_image(name, frame)
    for row in solved(cli, name, "--calib", *kalibr(numbers())):
        assert_on_the_plane(row["points"])


@pytest.mark.parametrize(
    ("folders", "channels", "words", "scale"),
    [
        (("image_02", "image_03"), 1, (), 1),
        (("image_0", "image_1"), 3, (), 2),
        (("a", "b"), 3, (), 1),
        (("a", "b"), 1, (), 2),
        (("a", "b"), 1, ("--cameras", "2,3"), 1),
    ],
)
def test_which_of_kittis_cameras_took_the_views(cli, folders, channels, words, scale):
    n = with_rectification()
    for folder, view in zip(
        folders, read_rig(n).rectify(*photographed(), device="cpu"), strict=True
    ):
        Path(folder).mkdir()
        write_image(f"{folder}/0.png", np.dstack([view] * channels))
    (row,) = solved(cli, *folders, "--calib", *kitti(n, (200, 150)), *words, "--preset", "fast")
    assert row["views"] == "rectified"
    assert_on_the_plane(row["points"] / scale)


def test_a_pair_that_is_tried_again_keeps_its_value_range(cli, monkeypatch):
    def twice(_, work):
        work()  # This stands for a try that ran out of memory.
        return work()

    write_image("a.png", np.hstack(photographed()))
    words = "stereo", "a.png", "--cpu", "-n16", "--value-range=100,140", "-od.npy", "--calib"
    cli(*words, *kalibr(numbers()))
    want = np.load("d.npy")
    monkeypatch.setattr(Turnstile, "run", twice)
    assert cli(*words, "camchain.yaml")[0] == 0
    assert_array_equal(np.load("d.npy"), want)


def test_the_user_can_say_what_the_views_are(cli):
    write_image("a.png", np.hstack(photographed()))
    words = (
        "stereo",
        "a.png",
        "--cpu",
        "--json",
        "-n8",
        "--calib",
        *opencv("a.yml", with_rectification()),
    )
    assert json.loads(cli(*words, "--views", "rectified")[1])["views"] == "rectified"
    opencv("a.yml", {"Q": with_rectification()["Q"]})
    assert "has only rectified cameras" in cli(*words, "--views", "raw")[2]
