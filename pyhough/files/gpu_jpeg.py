"""Decoding JPEGs on a GPU, in batches, through nvImageCodec."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device
from pyhough.arrays.streams import Stream
from pyhough.driver.streams import LEGACY
from pyhough.errors import InputError
from pyhough.files import kinds
from pyhough.files.jpeg import header_of
from pyhough.pictures.pillow_images import orientation_of
from pyhough.pictures.rasters import upright

LARGEST_BATCH = 32
BATCHES_AT_ONCE = 2  # The host prepares one while the GPU decodes another.
_BATCH_SHARE = 1 / 32  # of the GPU's memory. Several batches are alive at a time.


class _Jpeg(NamedTuple):
    content: bytes
    decoded_bytes: int
    is_gray: bool
    orientation: int


def _suitable(path: Path) -> _Jpeg | None:
    """Read a JPEG, unless it is truncated or stored as RGB. nvJPEG gets those wrong in silence."""
    with suppress(OSError, InputError, kinds.UnusableError):
        if not path.is_file():
            return None
        # A buffered file would copy all of it once more, while it holds the GIL.
        with path.open("rb", buffering=0) as file:
            if os.pread(file.fileno(), len(kinds.JPEG), 0) != kinds.JPEG:
                return None
            content = file.readall()
        picture = header_of(path, content)
        is_rgb = picture.info.get("adobe_transform") == 0 or picture.layer[0][0] == ord("R")
        if picture.mode == "L" or (picture.mode == "RGB" and not is_rgb):
            size = 3 * picture.width * picture.height
            return _Jpeg(content, size, picture.mode == "L", orientation_of(picture))
    return None


@contextmanager
def _silenced() -> Iterator[None]:
    """Hide stdout and stderr. As it starts, the library complains of each codec that is absent."""
    saved = [os.dup(descriptor) for descriptor in (1, 2)]
    with Path(os.devnull).open("w") as nowhere:
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)
    try:
        yield
    finally:
        ctypes.CDLL(None).fflush(None)
        for descriptor, copy in enumerate(saved, 1):
            os.dup2(copy, descriptor)
            os.close(copy)


class Decoder:
    """One GPU's JPEG decoder. It hides all output as it starts, so make it before threads print."""

    def __init__(self, device: Device) -> None:
        os.environ.setdefault("PYNVIMGCODEC_VERBOSITY", "0")
        self.device = device
        self._idle: SimpleQueue[tuple[Any, Stream]] = SimpleQueue()
        try:
            with _silenced(), device:
                from nvidia import nvimgcodec

                kind = nvimgcodec.BackendKind
                on_gpu = [kind.HW_GPU_ONLY, kind.GPU_ONLY, kind.HYBRID_CPU_GPU]
                for _ in range(BATCHES_AT_ONCE):
                    engine = nvimgcodec.Decoder(device_id=device.index, backends=on_gpu)
                    self._idle.put((engine, Stream(device)))
        except ImportError:
            raise InputError(
                "--decoder gpu needs nvImageCodec: pip install 'nvidia-nvimgcodec-cu13[nvjpeg]'"
            ) from None
        except RuntimeError as error:
            raise InputError(
                f"nvImageCodec does not start on GPU {device.index}: {error}"
            ) from None
        self._parameters = nvimgcodec.DecodeParams(apply_exif_orientation=False)
        self._room = device.memory * _BATCH_SHARE

    def batch_length(self, example: Path) -> int:
        """Return how many files like this one to decode at a time."""
        jpeg = _suitable(example)
        fitting = int(self._room // jpeg.decoded_bytes) if jpeg else LARGEST_BATCH
        return max(1, min(fitting, LARGEST_BATCH))

    def _decode(self, jpegs: Sequence[_Jpeg]) -> list[Any]:
        # On a stream of its own, so that the jobs of the last batch do not wait for this one.
        engine, stream = self._idle.get()
        try:
            with self.device:
                contents = [jpeg.content for jpeg in jpegs]
                images = engine.decode(
                    contents, params=self._parameters, cuda_stream=int(stream.handle)
                )
            stream.synchronize()
            return images
        except (RuntimeError, MemoryError):
            return [None] * len(jpegs)
        finally:
            self._idle.put((engine, stream))

    def decode(self, paths: Sequence[Path]) -> dict[Path, DeviceArray]:
        """Decode the files that suit the GPU, as upright gray or RGB."""
        jpegs: dict[Path, _Jpeg] = {}
        total = 0
        for path in paths:
            jpeg = _suitable(path)
            if jpeg and (not jpegs or total + jpeg.decoded_bytes <= 2 * self._room):
                jpegs[path], total = jpeg, total + jpeg.decoded_bytes
        arrays = {}
        images = self._decode([*jpegs.values()]) if jpegs else []
        for (path, jpeg), image in zip(jpegs.items(), images, strict=True):
            if image is not None:
                array = DeviceArray.view(image, name="image")
                array.stream = LEGACY  # Its values are ready.
                arrays[path] = upright(array[..., 0] if jpeg.is_gray else array, jpeg.orientation)
        return arrays


decoder_of = cache(Decoder)
