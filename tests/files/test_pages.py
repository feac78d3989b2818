"""Pages, video, and JPEGs decoded on the GPU."""

import io
import json
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import pyhough
from pyhough import Notice, read_image, read_pages
from pyhough.cli.commands import count
from pyhough.files import gpu_jpeg, video
from tests.conftest import STANDIN
from tests.helpers import SCENE


def records(out):
    return [json.loads(line) for line in out.splitlines()]


def files():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def book(name, counts=(5, 6, 7)):
    first, *rest = (
        Image.fromarray(np.uint8(np.arange(600).reshape(20, 30) < n) * 255) for n in counts
    )
    first.save(name, save_all=True, append_images=rest)


@pytest.mark.parametrize("name", ["a.tif", "a.gif", "a.png"])
def test_chosen_pages(cli, name):
    book(name)
    assert [pyhough.gray(page).sum() // 255 for page in read_pages(name)] == [5, 6, 7]
    for pages, want in {"all": [1, 2, 3], "3,1": [1, 3], "2-": [2, 3]}.items():
        found = records(cli("count", name, "--pages", pages, "--json")[1])
        assert [(row["page"], row["count"]) for row in found] == [(n, n + 4) for n in want]
    status, out, error = cli("count", name, "--pages", "3-4")
    assert status == 1 and out == f"{name} page 3: 7 of 600\n" and "no page 4; it has 3" in error
    assert "--pages all" in cli("count", name)[2]


def test_each_page_has_its_own_output_and_resumes(cli):
    book("a.tif")
    book("a.p0002.png", [9])
    cli("sobel", "a.tif", "a.p0002.png", "--pages", "all", "-o", "out")
    assert len(list(Path("out").iterdir())) == 4
    Path("out/a.p0002.sobel.png").unlink()
    _, out, error = cli(
        "sobel", "a.tif", "a.p0002.png", "--pages", "all", "-o", "out", "--skip-existing"
    )
    assert out.count("\n") == 1 and "a.tif page 2" in out and "3 skipped" in error
    assert cli("sobel", "a.tif", "--pages", "all", "-o", "one.png")[0] == 2
    assert cli("sobel", "a.tif", "--pages", "2", "-o", "one.png")[0] == 0


def test_a_pairs_pages_go_in_step(cli):
    book("l.tif")
    book("r.tif", (5, 6))
    status, out, error = cli("stereo", "l.tif", "r.tif", "-n2", "--pages", "all", "--format", "pfm")
    assert status == 1 and "l.p0002.disparity.pfm" in out and "has over 2 pages" in error


@pytest.mark.parametrize("command", [["count"], ["distance"], ["lines", "--mask"]])
def test_a_mask_whose_look_is_not_its_values(cli, command):
    labels = Image.fromarray(np.eye(20, dtype="u1"))
    labels.putpalette([68, 1, 84, 253, 231, 37])
    labels.save("odd.png")
    labels.putpalette([0, 0, 0, 128, 0, 0])
    labels.save("plain.png")
    Image.fromarray(np.eye(20) == 0).save("fax.tif", compression="group4", tiffinfo={262: 0})
    want = cli(*command, "plain.png", "--no-image")
    assert want[2] == ""
    for name in "odd.png", "fax.tif":
        assert "--stored-values" in cli(*command, name)[2] and cli("sobel", name)[2] == ""
        found = cli(*command, name, "--stored-values", "--no-image")
        assert found == (0, want[1].replace("plain.png", name), "")


def clip(name, frames=12, size=(64, 48), codec="libx264", **options):
    av = pytest.importorskip("av")
    noise = np.random.default_rng(0)
    with av.open(name, "w", options=options if name.endswith("mp4") else {}) as file:
        stream = file.add_stream(codec, 25, {"qmax": "2", "g": "4"}, width=size[0], height=size[1])
        for number in range(frames):
            picture = noise.integers(215, 225, (*size[::-1], 3), np.uint8)
            picture[10 + number % 30 :] = 20
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        file.mux(stream.encode())


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".webm"])
def test_video_in_and_out(cli, suffix):
    clip("a.mp4")
    status, out, error = cli("a.mp4", "--json", "-o", f"b{suffix}", "-j3")
    found = records(out)
    assert (status, error) == (0, "pyhough: 12 done, 0 failed\n") and files() == [
        "a.mp4",
        f"b{suffix}",
    ]
    assert [(row["frame"], row["time"]) for row in found] == [(n, n / 25) for n in range(12)]
    assert_allclose([row["lines"][0]["rho"] for row in found], 9.5 + np.arange(12), atol=0.2)
    for number, frame in enumerate(read_pages(f"b{suffix}")):
        assert (
            frame[9 + number : 12 + number, 30, 0].max() > 200 and abs(frame[-1] - 20.0).max() < 8
        )
    status, out, _ = cli("count", f"b{suffix}", "--json")
    assert status == 0
    assert_allclose([row["time"] for row in records(out)], np.arange(12) / 25, atol=1e-3)


def test_a_videos_pictures_by_default_and_as_files(cli):
    clip("a.mkv", 3, (63, 47), "mpeg4")
    assert (
        cli("sobel", "a.mkv")[0] == cli("sobel", "a.mkv", "--format", "png", "--pages", 2)[0] == 0
    )
    assert files() == ["a.f000001.sobel.png", "a.mkv", "a.sobel.mp4"]
    gray = read_image("a.f000001.sobel.png")
    assert_allclose(list(read_pages("a.sobel.mp4"))[1][:47, :63, 1], gray, atol=20)
    _, out, error = cli("sobel", ".", "--skip-existing")
    assert out == "" and "1 skipped" in error


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_truncated_video_keeps_its_frames_and_says_so(cli, name):
    clip(name, 40, codec="mpeg4" if name == "a.avi" else "libx264", movflags="faststart")
    whole = Path(name).read_bytes()
    for share in 0.6, 0.75:
        Path(name).write_bytes(whole[: int(share * len(whole))])
        status, out, error = cli("sobel", name, "-o", "b.mp4")
        assert status == 1 and "is truncated" in error and 5 < out.count("\n") < 40
        assert len(list(read_pages("b.mp4"))) == out.count("\n")
        with pytest.warns(Notice, match="truncated"):
            assert len(list(read_pages(name))) == out.count("\n")


def test_frames_wait_in_bounded_numbers(cli, monkeypatch):
    clip("a.mp4", 60)
    decoded, seen, release = [], [], threading.Event()

    def slow(*arguments, work=count._work):
        release.wait(0.3)
        release.set()
        seen.append(len(decoded) - len(seen))
        return work(*arguments)

    monkeypatch.setattr(video, "_read", lambda *a, read=video._read: decoded.append(0) or read(*a))
    monkeypatch.setattr(count, "_work", slow)
    assert cli("count", "a.mp4", "-j2")[0] == 0 and len(seen) == 60 and max(seen) <= 5


def test_a_missing_extra_says_what_to_install(cli, monkeypatch):
    Path("a.mp4").write_bytes(b"video")
    pyhough.write_image("a.jpg", SCENE)
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.setitem(sys.modules, "nvidia", None)
    gpu_jpeg.decoder_of.cache_clear()
    assert cli("a.mp4")[::2] == (1, "pyhough: a.mp4 is a video, which needs PyAV: pip install av\n")
    assert "pip install 'nvidia-nvimgcodec" in cli("a.jpg", "--decoder", "gpu")[2]


class _FakeDecoder:
    """Like nvImageCodec's, it gives RGB and ignores EXIF."""

    def __init__(self, device_id, backends):
        self.device = device_id

    def decode(self, contents, params, cuda_stream):
        pictures = (Image.open(io.BytesIO(content)).convert("RGB") for content in contents)
        return [pyhough.DeviceArray.from_host(np.array(each), self.device) for each in pictures]


@pytest.fixture
def _gpu_decoder(monkeypatch):
    if STANDIN:
        kinds = SimpleNamespace(HW_GPU_ONLY=0, GPU_ONLY=1, HYBRID_CPU_GPU=2)
        fake = SimpleNamespace(Decoder=_FakeDecoder, DecodeParams=dict, BackendKind=kinds)
        monkeypatch.setitem(sys.modules, "nvidia", SimpleNamespace(nvimgcodec=fake))
    else:
        pytest.importorskip("nvidia.nvimgcodec")
    monkeypatch.setattr(gpu_jpeg, "LARGEST_BATCH", 3)
    yield
    gpu_jpeg.decoder_of.cache_clear()


@pytest.mark.usefixtures("_gpu_decoder")
def test_jpegs_decode_on_the_gpu_and_the_rest_as_ever(cli, photo):
    picture = Image.fromarray(photo("coffee.png")[100:161, 200:283])
    Path("in").mkdir()
    for orientation in range(1, 9):
        (exif := Image.Exif())[0x0112] = orientation
        picture.save(f"in/turn{orientation}.jpg", exif=exif)
    picture.convert("L").save("in/gray.jpg")
    picture.save("in/progressive.jpg", progressive=True)
    picture.convert("CMYK").save("in/cmyk.jpg")
    picture.save("in/rgb.jpg", keep_rgb=True)
    picture.save("in/other.png")
    Path("in/cut.jpg").write_bytes(Path("in/gray.jpg").read_bytes()[:-300])
    for command in (
        ["sobel"],
        ["lines", "--method", "standard", "--votes", 999],
        ["distance", "-e", 0.1],
        ["count"],
    ):
        words = *command, "in", "--json", "-j4", "-g", "all", "--format", "npy"
        status, out, error = cli(*words, "--decoder", "gpu", "-o", "gpu")
        assert status == 1 and "in/cut.jpg: the file is truncated" in error
        assert (
            "4 went to the CPU's decoder: in/cmyk.jpg, in/cut.jpg, in/other.png and 1 more" in error
        )
        for found, want in zip(records(out), records(cli(*words, "-o", "cpu")[1]), strict=True):
            assert (found["file"], found["width"]) == (want["file"], want["width"])
            assert found.get("count") == pytest.approx(want.get("count"), abs=3)
            if command[0] in ("sobel", "lines"):
                assert_allclose(
                    np.load(found["output"]), np.load(want["output"]).astype(int), atol=3
                )


@pytest.mark.usefixtures("_gpu_decoder")
def test_with_no_picture_the_pixels_stay_on_the_gpu(cli, monkeypatch):
    pyhough.write_image("a.jpg", SCENE)
    monkeypatch.setattr(pyhough.DeviceArray, "numpy", None)
    for command in "lines", "sobel", "count":
        assert cli(command, "a.jpg", "--decoder", "gpu", "--no-image")[::2] == (0, "")
