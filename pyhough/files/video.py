"""Video, through PyAV."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.files.atomic import abandon, replacing
from pyhough.files.kinds import UnusableError
from pyhough.files.page import CutShortError, Page, Picture
from pyhough.pictures.limits import check_image_size
from pyhough.pictures.pixels import as_pixels

_CONTAINERS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska", ".avi": "avi", ".webm": "webm"}
_USUAL_RATE = 25
_TICK = Fraction(1, 90000)
_BT601 = 5  # AVCOL_SPC_BT470BG. With no tag, players guess the matrix from the size.
_SLACK_SECONDS = 0.15


def _pyav(path: Path) -> Any:
    try:
        import av
    except ModuleNotFoundError:
        raise InputError(f"{path} is a video, which needs PyAV: pip install av") from None
    return av


def _read(path: Path, frame: Any) -> Picture:
    check_image_size(path, frame.height, frame.width)
    is_gray = frame.format.name.startswith("gray")
    is_deep = frame.format.components[0].bits > 8
    values = frame.to_ndarray(format="rgb24" if not is_gray else "gray16le" if is_deep else "gray")
    return Picture(np.rot90(values, round(frame.rotation / 90)))


class _Demuxed:
    """The video's packets, and whether the file had as many as its header says."""

    def __init__(self, container: Any, stream: Any) -> None:
        self.container, self.stream = container, stream
        self.packets, self.end, self.is_corrupt = 0, 0.0, False
        self.stamps: deque[int | None] = deque(maxlen=256)
        """The decoding times of the packets whose frames have not come out yet."""

    def __iter__(self) -> Iterator[Any]:
        for packet in self.container.demux():
            if packet.pts is not None:
                self.end = max(self.end, (packet.pts + (packet.duration or 0)) * packet.time_base)
            if packet.stream is self.stream and packet.size:
                self.is_corrupt = packet.is_corrupt
                if self.is_corrupt:
                    return
                self.packets += 1
                self.stamps.append(packet.dts)
                yield packet

    def is_short(self) -> bool:
        if self.is_corrupt:
            return True
        if self.stream.frames and self.packets >= self.stream.frames:
            return False
        rate = self.stream.average_rate or _USUAL_RATE
        stated = max((self.container.duration or 0) / 1e6, self.stream.frames / rate)
        return self.end < stated - (
            0.5 / rate if self.stream.frames else max(_SLACK_SECONDS, 1.5 / rate)
        )


def pages(path: Path, file: BinaryIO) -> Iterator[Page]:
    av = _pyav(path)
    try:  # a playlist in disguise is not to make it open anything else
        container = av.open(file, container_options={"protocol_whitelist": "none"})
    except av.FFmpegError:
        raise UnusableError("it is no video, or so truncated that its index is missing") from None
    with container:
        if not container.streams.video:
            raise UnusableError("it has sound or text, and no pictures")
        stream = container.streams.best("video")
        stream.codec_context.thread_type = "AUTO"
        packets = _Demuxed(container, stream)
        count = 0
        start = None
        is_broken = False
        rate = stream.average_rate or stream.guessed_rate or _USUAL_RATE

        def frames() -> Iterator[Any]:
            nonlocal is_broken
            try:
                for packet in packets:
                    yield from stream.decode(packet)
            except av.FFmpegError:
                is_broken = True
            try:
                yield from stream.decode(None)  # those that the decoder still holds
            except av.FFmpegError:
                is_broken = True

        for frame in frames():
            stamp = frame.pts
            if container.format.name == "avi" and packets.stamps:  # it records only those
                stamp = packets.stamps.popleft()
            time = count / rate if stamp is None else stamp * stream.time_base
            start = time if start is None else start
            yield Page(partial(_read, path, frame), float(time - start), rate)
            count += 1
        if count == 0:
            raise UnusableError("it has no frame that can be decoded")
        if is_broken or packets.is_short():
            raise CutShortError(
                f"{path} is truncated or damaged; its first {count} frames were read"
            )


def as_frame(path: Path, picture: NDArray[Any]) -> Any:
    """In the encoder's form, whose sides are even. Any thread may do this."""
    pixels = as_pixels(picture)
    height, width = pixels.shape[:2]
    if height % 2 or width % 2:
        pixels = np.pad(pixels, [(0, height % 2), (0, width % 2), (0, 0)][: pixels.ndim], "edge")
    kind = "gray" if pixels.ndim == 2 else "rgb24"
    frame = _pyav(path).VideoFrame.from_ndarray(np.ascontiguousarray(pixels), kind)
    return frame.reformat(format="yuv420p", dst_color_range="MPEG")


class VideoWriter:
    """H.264, or VP9 in WebM. The file appears at `close`, if it got a frame."""

    def __init__(self, path: Path) -> None:
        self.path, self._stack = path, ExitStack()
        self._stream: Any = None
        self._last = -1

    def _open(self, frame: Any, rate: Any) -> None:
        suffix, av = self.path.suffix.lower(), _pyav(self.path)
        file = self._stack.enter_context(replacing(self.path))
        container = self._stack.enter_context(av.open(file, "w", _CONTAINERS[suffix]))
        codec, options = "libx264", {"crf": "18", "preset": "veryfast"}
        if suffix == ".webm":
            codec, options = "libvpx-vp9", {"crf": "24", "b": "0", "deadline": "realtime"}
        rate = Fraction(rate or _USUAL_RATE).limit_denominator(1001)
        stream = self._stream = container.add_stream(codec, rate, options)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, "yuv420p"
        self._tick = 1 / rate if suffix == ".avi" else _TICK  # AVI has a slot for every tick
        self._period = 1 / rate
        encoder.time_base, encoder.colorspace = self._tick, _BT601

    def add(self, frame: Any, time: float | None, rate: Any) -> None:
        """A frame from `as_frame`. With no time, it follows the last one."""
        try:
            if self._stream is None:
                self._open(frame, rate)
            stream = self._stream
            encoder = stream.codec_context
            if (frame.width, frame.height) != (encoder.width, encoder.height):
                raise InputError(f"cannot write {self.path}: the pictures differ in size")
            if time is None:
                time = 0 if self._last < 0 else self._last * self._tick + self._period
            frame.pts = self._last = max(self._last + 1, round(time / self._tick))
            frame.time_base = self._tick
            stream.container.mux(stream.encode(frame))
        except InputError:
            raise
        except (OSError, ValueError, _pyav(self.path).FFmpegError) as error:
            raise InputError(f"cannot write {self.path}: {error}") from None

    def close(self) -> None:
        try:
            with self._stack:
                if self._stream is not None:
                    self._stream.container.mux(self._stream.encode())
        except _pyav(self.path).FFmpegError as error:
            raise InputError(f"cannot write {self.path}: {error}") from None

    def abandon(self) -> None:
        abandon(self._stack)
