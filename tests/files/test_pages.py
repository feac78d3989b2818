"""Pages, video, and JPEGs decoded on the GPU."""

import io
import json
import sys
import threading
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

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
    assert [row["count"] for row in records(cli("count", name, "--json")[1])] == [5, 6, 7]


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


def film(name, frames, codec="libx264", form="yuv420p", prepare=None, sound=None):
    av = pytest.importorskip("av")
    with av.open(name, "w") as file:
        height, width = frames[0].shape[:2]
        stream = file.add_stream(codec, 25, {"g": "5"}, width=width, height=height, pix_fmt=form)
        if prepare:
            prepare(stream)
        if sound:
            track = file.add_stream(sound, 16_000, layout="mono")
            for number in range(len(frames)):
                wave = np.sin(np.arange(640, dtype="f4") / 5)[None] / 2
                samples = av.AudioFrame.from_ndarray(wave, "fltp", "mono")
                samples.sample_rate, samples.pts = 16_000, 640 * number
                file.mux(track.encode(samples))
            file.mux(track.encode())
        for number, values in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(values, "rgb48le" if values.ndim == 3 else "gray")
            frame.pts = number
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return av


def sliding(count):
    scene = np.random.default_rng(0).integers(0, 256, (96, 128 + count), np.uint8)
    return [scene[:, x : x + 128].copy() for x in range(count)]


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
@pytest.mark.parametrize("is_mirrored", [False, True])
def test_frames_are_turned_mirrored_and_stretched(cli, degrees, is_mirrored):
    def prepare(stream):
        if not hasattr(stream, "set_display_rotation"):
            pytest.skip("this PyAV cannot write a display matrix")
        stream.set_display_rotation(degrees, hflip=is_mirrored)
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    frame = np.zeros((32, 48), np.uint8)
    frame[:8, :16] = 255
    film("a.mp4", [frame], prepare=prepare)
    want = np.rot90(frame.repeat(2, 1), degrees // 90)[:, :: -1 if is_mirrored else 1]
    assert_array_equal(read_image("a.mp4")[..., 0] > 127, want > 127)


@pytest.mark.parametrize(
    ("name", "codec", "form"), [("a.mjpeg", "mjpeg", "yuvj420p"), ("a.h264", "libx264", "yuv420p")]
)
def test_a_bare_stream_gives_every_frame(cli, name, codec, form):
    film(name, sliding(7), codec, form)
    status, out, _ = cli("count", name, "--json", "--cpu")
    assert status == 0
    assert_allclose([row["time"] for row in records(out)], np.arange(7) / 25, atol=1e-3)


@pytest.mark.parametrize("share", np.arange(0.2, 0.75, 0.04).round(2).tolist())
def test_a_lost_packet_costs_only_the_frames_that_it_spoils(cli, share):
    film("a.ts", sliding(30))
    whole, content = list(read_pages("a.ts")), Path("a.ts").read_bytes()
    inner = [at for at in range(0, len(content), 188) if content[at + 1 : at + 3] == b"\x01\x00"]
    lost = inner[int(share * len(inner))]
    Path("b.ts").write_bytes(content[:lost] + content[lost + 188 :])
    with pytest.warns(Notice, match="damaged"):
        frames = list(read_pages("b.ts"))
    status, out, _ = cli("count", "b.ts", "--json", "--cpu")
    assert status == 1 and 25 <= len(frames) < 30
    assert_array_equal(frames, [whole[row["frame"]] for row in records(out)])


def test_two_recordings_joined_end_to_end(cli):
    av = film("a.ts", sliding(10), sound="aac")
    Path("b.ts").write_bytes(2 * Path("a.ts").read_bytes())
    out = cli("sobel", "b.ts", "--json", "--cpu", "-o", "c.mkv")[1]
    assert_allclose([row["time"] for row in records(out)], np.arange(20) / 25, atol=1e-3)
    with av.open("c.mkv") as file:
        assert sum(each.samples for each in file.decode(audio=0)) >= 2 * 6400


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".webm"])
@pytest.mark.parametrize(("source", "codec"), [("a.mp4", "aac"), ("a.mkv", "pcm_s16le")])
@pytest.mark.parametrize(("pages", "seconds"), [((), 1), (("--pages", "6-15"), 0.4)])
def test_the_sound_stays(cli, suffix, source, codec, pages, seconds):
    av = film(source, [np.zeros((16, 16), np.uint8)] * 25, sound=codec)
    assert cli("sobel", source, "--cpu", "-o", f"b{suffix}", *pages)[0] == 0
    with av.open(f"b{suffix}") as file:
        heard = sum(each.samples / each.sample_rate for each in file.decode(audio=0))
    assert heard == pytest.approx(seconds, abs=0.14)


def test_a_straightened_film_keeps_its_depth_and_loses_nothing(cli, rng):
    frame = rng.integers(0, 65536, (33, 47, 3), np.uint16)
    film("a.mkv", [frame] * 2, "ffv1", "gbrp16le")
    assert (
        cli("deskew", "a.mkv", "--cpu")[0] == cli("deskew", "a.mkv", "--cpu", "-o", "b.mp4")[0] == 0
    )
    assert_array_equal(list(read_pages("a.deskew.mkv")), [frame] * 2)
    assert next(read_pages("b.mp4")).dtype == np.uint16


def test_a_straightened_film_keeps_the_ink_in_its_corners(cli):
    level = np.full((200, 300), 255, np.uint8)
    level[40:170:10, 40:260] = level[41:170:10, 40:260] = level[42:170:10, 40:260] = 0
    frames = [level, pyhough.deskew(level, 8, device="cpu")]
    frames[1][:6, :6] = frames[1][-6:, -6:] = 0
    film("a.mkv", frames, "ffv1", "gray")
    assert cli("deskew", "a.mkv", "--cpu")[0] == 0
    first, second = read_pages("a.deskew.mkv")
    top, left = (np.array(first.shape) - level.shape) // 2
    assert_array_equal(first, np.pad(level, [(top, top), (left, left)], constant_values=255))
    assert ndimage.label(second < 128)[1] == 13 + 2
    assert cli("deskew", "a.mkv", "--cpu", "--keep-size", "-o", "b.mkv")[0] == 0
    assert [ndimage.label(frame < 128)[1] for frame in read_pages("b.mkv")] == [13, 13]


def test_numbered_files_come_in_the_order_that_people_count_them(cli):
    names = ["1.png", "02.png", "2.png", "10.png", "a9.png", "a10.png"]
    for name in names:
        pyhough.write_image(name, SCENE)
    assert [Path(row["file"]).name for row in records(cli("count", ".", "--json")[1])] == names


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
