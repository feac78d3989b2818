"""Drawing an overlay and compressing it on the GPU, for a PNG file."""

from pathlib import Path
from typing import Any

import numpy as np

from pyhough import observe
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.host import pooled_empty
from pyhough.engine.convert import layout_of
from pyhough.engine.execute import execute
from pyhough.engine.grids import blocks
from pyhough.engine.queue import Queue, zeroed
from pyhough.engine.request import Job, Request
from pyhough.files import png_files
from pyhough.files.atomic import replacing
from pyhough.files.kinds import suffix_of
from pyhough.files.writing import write_image
from pyhough.kernels import liboverlay as k
from pyhough.kernels.common import WARP
from pyhough.pictures.drawing import INKS, Overlay, Pens

FEWEST_PIXELS = 1 << 19  # The host compresses a smaller picture about as soon.
_THREADS = 256


def _paint(
    queue: Queue, image: DeviceArray, ends: DeviceArray, pens: Pens, packed: DeviceArray
) -> None:
    """Fill the words of `packed` with a zlib stream's length in bytes, and then the stream."""
    height, width = image.shape[:2]
    size = height * (1 + 3 * width)
    count = blocks(size, k.CODE_THREADS * k.PART_BYTES)
    filtered = queue.scratch("filtered", size, np.uint8)
    spans = queue.scratch("spans", count, np.uint64)
    coding, inks = zeroed(queue, k.CODING_BYTES, height * width)
    queue.zero(packed)

    for ink, pen in pens:
        k.draw_segments(
            queue, len(ends), _THREADS,
            ends=ends, ink=ink, pen=pen, width=width, height=height, inks=inks,
        )  # fmt: skip
    k.paint_and_filter(
        queue, (blocks(width, _THREADS), height), _THREADS,
        source=image, image=layout_of(image[None]), inks=inks, colours=queue.table("colours", INKS),
        filtered=filtered,
    )  # fmt: skip
    k.count_tokens(queue, count, k.CODE_THREADS, bytes=filtered, size=size, coding=coding)
    k.choose_codes(queue, 1, WARP, size=size, coding=coding, packed=packed)
    k.measure_tokens(
        queue, count, k.CODE_THREADS, bytes=filtered, size=size, coding=coding, spans=spans
    )
    k.finish_stream(
        queue, 1, WARP,
        size=size, coding=coding, spans=spans, count=count, room=packed.nbytes - 4, packed=packed,
    )  # fmt: skip
    k.write_tokens(
        queue, count, k.CODE_THREADS,
        bytes=filtered, size=size, coding=coding, spans=spans, packed=packed,
    )  # fmt: skip


# It needs no reference, since `suits` keeps it from the CPU and from the debugging tools.
_PAINT = Job(("image", "ends"), _paint, np.copy)


def suits(picture: Any, path: Path, device: Any) -> bool:
    """Say whether the GPU should write this. The host makes a gray picture a third smaller."""
    if not isinstance(picture, Overlay) or suffix_of(path) != ".png" or device == "cpu":
        return False
    is_large = picture.pixels.ndim == 3 and picture.pixels.size >= 3 * FEWEST_PIXELS
    return is_large and not observe.observers()  # A debugging tool is to see the job alone.


def write(path: Path, overlay: Overlay, device: Any) -> None:
    pixels, count = overlay.pixels, len(overlay.ends)
    height, width = pixels.shape[:2]
    # The header takes some room, and pure noise grows a little.
    packed = pooled_empty((256 + pixels.size * 17 // 64,), np.uint32, device)
    # Repeating some segments lets pictures with about as many share one recording.
    ends = np.resize(overlay.ends, (1 << count.bit_length(), 4))
    outputs = (("png", packed.shape, packed.dtype),)
    execute(Request(_PAINT, (pixels, ends), (overlay.pens,), outputs, device=device, out=packed))
    if length := packed[0]:
        with replacing(path) as file:
            png_files.write_rgb(file, height, width, packed[1:].view(np.uint8)[:length].data)
    else:
        write_image(path, np.asarray(overlay))
