"""Writing pictures as a video, with the sound of the video that they came from."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.files.atomic import abandon, replacing
from pyhough.files.kinds import is_video
from pyhough.files.video import USUAL_RATE, open_container, pyav
from pyhough.pictures.arguments import as_seen

_CONTAINERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska", ".avi": "avi", ".webm": "webm"}
LOSSLESS_SUFFIXES = ".mkv", ".avi"
_TICK = Fraction(1, 90000)
_BT601 = 5  # This is AVCOL_SPC_BT470BG. With no tag, players guess the matrix from the size.
_LOSSLESS_FORMS = {"gray": "gray", "gray16le": "gray16le", "rgb24": "bgr0", "rgb48le": "gbrp16le"}
_SOUND_RATE = 48_000


def as_frame(path: Path, picture: NDArray[Any], is_lossless: bool) -> Any:
    """Bring a picture to the encoder's form. Any thread may do this."""
    is_deep = picture.dtype == np.uint16 and picture.shape[2:] != (4,)
    pixels = picture if is_deep else as_seen(picture, None)
    form = ("gray", "gray16le", "rgb24", "rgb48le")[2 * (pixels.ndim == 3) + is_deep]
    height, width = pixels.shape[:2]
    if not is_lossless and (height % 2 or width % 2):
        pixels = np.pad(pixels, [(0, height % 2), (0, width % 2), (0, 0)][: pixels.ndim], "edge")
    frame = pyav(path).VideoFrame.from_ndarray(np.ascontiguousarray(pixels), form)
    if is_lossless:
        return frame.reformat(format=_LOSSLESS_FORMS[form])
    return frame.reformat(format="yuv420p10le" if is_deep else "yuv420p", dst_color_range="MPEG")


class _Sound:
    """Copies a video's sound tracks. One that the new container cannot hold is coded anew."""

    def __init__(self, source: Any, target: Any, first_time: float) -> None:
        self._target, self._tracks = target, {}
        for track in source.streams.audio:
            if track.codec_context is None:
                continue
            if track.codec_context.codec.canonical_name in target.supported_codecs:
                self._tracks[track.index] = target.add_stream_from_template(track), True
            else:
                codec = "libopus" if target.format.name == "webm" else "aac"
                self._tracks[track.index] = target.add_stream(codec, _SOUND_RATE), False
        pictures = source.streams.best("video")
        self._origin = (pictures.start_time or 0) * pictures.time_base
        self._packets = self._from(source, first_time) if self._tracks else iter(())
        self._next = next(self._packets, None)

    def _from(self, source: Any, first_time: float) -> Iterator[Any]:
        """Give the packets on the new video's clock. Whoever reads the pictures reports damage."""
        shifts: dict[int, int] = {}
        ends: dict[int, int] = {}
        with suppress(ValueError, EOFError):
            for packet in source.demux(audio=list(range(len(source.streams.audio)))):
                track = packet.stream.index
                if packet.pts is None or track not in self._tracks:
                    continue
                stamp = packet.pts + shifts.setdefault(
                    track, -round(self._origin / packet.time_base)
                )
                # Where two recordings are joined, the clock may start again.
                if stamp < ends.get(track, stamp) - (packet.duration or 0) // 2:
                    shifts[track] += ends[track] - stamp
                    stamp = ends[track]
                packet.pts = packet.dts = stamp
                ends[track] = stamp + (packet.duration or 1)
                if not first_time or ends[track] * packet.time_base > first_time:
                    yield packet

    def copy_until(self, time: float) -> None:
        while self._next is not None and self._next.pts * self._next.time_base < time:
            packet, self._next = self._next, next(self._packets, None)
            track, is_copied = self._tracks[packet.stream.index]
            if is_copied:
                packet.stream = track
                self._target.mux(packet)
            else:
                for samples in packet.decode():
                    self._target.mux(track.encode(samples))

    def finish(self, time: float) -> None:
        self.copy_until(time)
        for track, is_copied in self._tracks.values():
            if not is_copied:
                self._target.mux(track.encode())


class VideoWriter:
    """Writes H.264, VP9 or lossless FFV1. The file appears at `close`, if it got a frame."""

    def __init__(self, path: Path, source: Path, is_whole: bool) -> None:
        """Prepare a video. With `is_whole`, the sound after the last picture is kept too."""
        self.path, self._source, self._is_whole, self._stack = path, source, is_whole, ExitStack()
        self._stream: Any = None
        self._sound: _Sound | None = None
        self._last = -1

    def _open(self, frame: Any, time: float, rate: Any) -> None:
        suffix, av = self.path.suffix.lower(), pyav(self.path)
        file = self._stack.enter_context(replacing(self.path))
        container = self._stack.enter_context(av.open(file, "w", _CONTAINERS[suffix]))
        is_lossy = frame.format.name.startswith("yuv")
        codec, options = "ffv1", {}
        if is_lossy and suffix == ".webm":
            codec, options = "libvpx-vp9", {"crf": "24", "b": "0", "deadline": "realtime"}
        elif is_lossy:
            codec, options = "libx264", {"crf": "18", "preset": "veryfast"}
        rate = Fraction(rate or USUAL_RATE).limit_denominator(1001)
        stream = self._stream = container.add_stream(codec, rate, options)
        encoder = stream.codec_context
        encoder.width, encoder.height = frame.width, frame.height
        encoder.pix_fmt = frame.format.name
        if is_lossy:
            encoder.colorspace = _BT601
        # AVI has a slot for every tick.
        encoder.time_base = self._tick = 1 / rate if suffix == ".avi" else _TICK
        self._period = 1 / rate
        if is_video(self._source) and self._source.is_file():
            again = self._stack.enter_context(self._source.open("rb"))
            source = self._stack.enter_context(open_container(self._source, again))
            self._sound = _Sound(source, container, time)

    def _end(self) -> float:
        return float(0 if self._last < 0 else self._last * self._tick + self._period)

    def add(self, frame: Any, time: float | None, rate: Any) -> None:
        """Add a frame from `as_frame`. With no time, it follows the last one."""
        time = self._end() if time is None else time
        try:
            if self._stream is None:
                self._open(frame, time, rate)
            stream = self._stream
            encoder = stream.codec_context
            if (frame.width, frame.height) != (encoder.width, encoder.height):
                raise InputError(f"cannot write {self.path}: the pictures differ in size")
            frame.pts = self._last = max(self._last + 1, round(time / self._tick))
            frame.time_base = self._tick
            stream.container.mux(stream.encode(frame))
            if self._sound:
                self._sound.copy_until(time)
        except InputError:
            raise
        except (OSError, ValueError, pyav(self.path).FFmpegError) as error:
            raise InputError(f"cannot write {self.path}: {error}") from None

    def close(self) -> None:
        try:
            with self._stack:
                if self._stream is not None:
                    self._stream.container.mux(self._stream.encode())
                if self._sound:
                    self._sound.finish(np.inf if self._is_whole else self._end())
        except pyav(self.path).FFmpegError as error:
            raise InputError(f"cannot write {self.path}: {error}") from None

    def abandon(self) -> None:
        abandon(self._stack)
