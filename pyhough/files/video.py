"""Reading video as a player shows it, through PyAV."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pyhough.errors import InputError
from pyhough.files.kinds import BARE_STREAMS, UnusableError
from pyhough.files.page import CutShortError, Page, Picture
from pyhough.files.stacks import SEQUENCE
from pyhough.pictures.limits import check_image_size

USUAL_RATE = 25
_SLACK_SECONDS = 0.15
_MOST_LOST = 10_000  # A longer jump in time is no loss, but a seam between recordings.


def pyav(path: Path) -> Any:
    try:
        import av
    except ModuleNotFoundError:
        raise InputError(f"{path} is a video, which needs PyAV: pip install av") from None
    return av


def open_container(path: Path, file: BinaryIO) -> Any:
    av = pyav(path)
    # A playlist in disguise is not to make it open anything else.
    options = {"protocol_whitelist": "none"}
    try:
        return av.open(file, "r", BARE_STREAMS.get(path.suffix.lower()), container_options=options)
    except av.FFmpegError:
        raise UnusableError("it is no video, or so truncated that its index is missing") from None


def is_lossless(path: Path) -> bool:
    """Say whether a video's codec never loses detail. A file that cannot be read has no codec."""
    try:
        with path.open("rb") as file, open_container(path, file) as container:
            codec = container.streams.best("video").codec_context.codec
            return bool(codec.lossless and not codec.lossy)
    except (OSError, InputError, UnusableError, AttributeError):
        return False


def _as_shown(values: NDArray[Any], frame: Any) -> NDArray[Any]:
    """Turn and mirror a frame by its display matrix, to the nearest quarter turn."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return values
    (x_of_x, y_of_x), (x_of_y, y_of_y) = np.frombuffer(matrix, np.int32).reshape(3, 3)[:2, :2]
    if abs(y_of_x) > abs(x_of_x):
        values, x_of_x, y_of_y = values.swapaxes(0, 1), x_of_y, y_of_x
    return values[:: -1 if y_of_y < 0 else 1, :: -1 if x_of_x < 0 else 1]


def _read(path: Path, frame: Any, pixel_width: Any) -> Picture:
    # Pixels become square by stretching their longer side, which loses nothing.
    width = round(frame.width * max(pixel_width, 1))
    height = round(frame.height / min(pixel_width, 1))
    check_image_size(path, height, width)
    is_deep = frame.format.components[0].bits > 8
    if frame.format.name.startswith("gray"):
        form = "gray16le" if is_deep else "gray"
    else:
        form = "rgb48le" if is_deep else "rgb24"
    return Picture(_as_shown(frame.to_ndarray(width=width, height=height, format=form), frame))


class _Decoding:
    """A video's frames, with None where the decoder has failed."""

    def __init__(self, path: Path, container: Any) -> None:
        self._error = pyav(path).FFmpegError
        self.container, self.stream = container, container.streams.best("video")
        self.stream.codec_context.thread_type = "AUTO"
        self.rate = self.stream.average_rate or self.stream.guessed_rate or USUAL_RATE
        self._packets, self._end, self._is_cut = 0, 0.0, False
        self._stamps: deque[int | None] = deque(maxlen=256)
        """The decoding times of the packets whose frames have not come out yet."""

    def _whole_packets(self) -> Iterator[Any]:
        """Pass on even the doubtful packets, for the decoder to judge, unless one is the last."""
        doubtful: list[Any] = []
        try:
            for packet in self.container.demux():
                if packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * packet.time_base
                    self._end = max(self._end, end)
                if packet.stream is self.stream and packet.size:
                    yield from doubtful
                    doubtful = [packet] if packet.is_corrupt else []
                    if not doubtful:
                        yield packet
        except self._error:
            self._is_cut = True
        self._is_cut |= bool(doubtful)
        yield None  # This draws out the frames that the decoder still holds.

    def __iter__(self) -> Iterator[Any]:
        for packet in self._whole_packets():
            if packet is not None:
                self._packets += 1
                self._stamps.append(packet.dts)
            try:
                yield from self.stream.decode(packet)
            except self._error:
                yield None

    def time_of(self, frame: Any) -> Any:
        # AVI records only the decoding times.
        is_avi = self.container.format.name == "avi" and self._stamps
        stamp = self._stamps.popleft() if is_avi else frame.pts
        return None if stamp is None else stamp * self.stream.time_base

    def is_short(self) -> bool:
        """Say whether the file had fewer packets than its header says."""
        frames = self.stream.frames
        if self._is_cut or (frames and self._packets >= frames):
            return self._is_cut
        stated = max((self.container.duration or 0) / 1e6, frames / self.rate)
        slack = 0.5 / self.rate if frames else max(_SLACK_SECONDS, 1.5 / self.rate)
        return bool(self._end < stated - slack)


def pages(path: Path, file: BinaryIO) -> Iterator[Page]:
    """Give each frame. Damage spoils those up to the next key frame, which are marked as lost."""
    with open_container(path, file) as container:
        if not container.streams.video:
            raise UnusableError("it has sound or text, and no pictures")
        frames = _Decoding(path, container)
        rate, pixel_width = frames.rate, frames.stream.sample_aspect_ratio or 1
        count, lost, is_spoiled = 0, 0, False
        time: Any = 0
        origin = None
        for frame in frames:
            stamp = frame and frames.time_of(frame)
            is_sound = frame is not None and not frame.is_corrupt
            if not is_sound or (is_spoiled and not frame.key_frame):
                is_spoiled = True
                continue
            expected = time + 1 / rate if count else 0
            # Where two recordings are joined, the clock may start again.
            if stamp is not None and (origin is None or stamp - origin < time):
                origin = stamp - expected
            time = expected if stamp is None else stamp - origin
            # The lost frames keep their numbers, so that two views stay in step.
            missing = round((time - expected) * rate) if is_spoiled else 0
            read = partial(_read, path, frame, pixel_width)
            page = Page(read, SEQUENCE, (count,), float(time), rate)
            for _ in range(missing if missing < _MOST_LOST else 0):
                yield page._replace(is_lost=True)
            lost += max(missing, is_spoiled)
            yield page
            count, is_spoiled = count + 1, False

        if count == 0:
            raise UnusableError("it has no frame that can be decoded")
        if is_spoiled or frames.is_short():
            raise CutShortError(f"{path} is truncated or damaged; {count} frames were read")
        if lost:
            raise CutShortError(f"{path} is damaged; {count} frames were read, and {lost} lost")
