"""Painting an overlay and compressing it on the GPU, for a PNG file."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.arrays.array import DeviceArray
from pyhough.engine.branch import Branch
from pyhough.engine.convert import layout_of
from pyhough.engine.execute import execute
from pyhough.engine.grids import blocks
from pyhough.engine.request import Job, Report, Request
from pyhough.files import deflate_codes, png_files
from pyhough.files.atomic import replacing
from pyhough.files.kinds import suffix_of
from pyhough.files.writing import write_image
from pyhough.kernels import liboverlay as k
from pyhough.pictures.drawing import INKS, Overlay

FEWEST_PIXELS = 1 << 19  # The host compresses a smaller picture about as soon.
_ZLIB_HEADER = 0x0178, 16
_THREADS = 256


def _compressed(branch: Branch, image: DeviceArray, inks: DeviceArray) -> NDArray[np.uint8] | None:
    """Return the zlib stream of the painted picture's rows, or None if it is no photo."""
    height, width = inks.shape
    size = height * (1 + 3 * width)
    shape = blocks(size, k.CODE_THREADS * k.PART_BYTES), k.CODE_THREADS

    # 1. Paint and filter.
    filtered = branch.scratch("filtered", size, np.uint8)
    k.paint_and_filter(
        branch, (blocks(width, _THREADS), height), _THREADS,
        source=image, image=layout_of(image[None]), inks=inks, layer=layout_of(inks[None]),
        colours=branch.upload("colours", INKS), filtered=filtered,
    )  # fmt: skip

    # 2. Count the tokens, and choose their codes on the host.
    tally = branch.scratch("tally", 1, k.TOKEN_TALLY)
    branch.zero(tally)
    k.count_tokens(branch, *shape, bytes=filtered, size=size, tally=tally)
    total, weighted, counts = branch.download(tally).item()
    if 2 * counts[: k.RUNS].sum() < size:  # A page or a drawing is mostly runs, and has repeats.
        return None
    header, tokens, end = deflate_codes.block_for(counts.tolist())
    header = deflate_codes.joined(_ZLIB_HEADER, header)
    codes = branch.upload("codes", np.array(tokens, k.TOKEN_CODE))

    # 3. Find where each block's bits start.
    lengths = branch.scratch("lengths", shape[0], np.uint32)
    k.measure_tokens(branch, *shape, bytes=filtered, size=size, codes=codes, lengths=lengths)
    starts = np.cumsum(np.insert(branch.download(lengths), 0, header.length), dtype=np.uint64)

    # 4. Write the tokens. The host adds what comes before and after them.
    last, used = divmod(int(starts[-1]), 8)
    checksum = (size + weighted) % k.ADLER_MODULUS << 16 | (1 + total) % k.ADLER_MODULUS
    head = header.value.to_bytes(blocks(header.length, 8), "little")
    tail = (end.value << used).to_bytes(blocks(used + end.length, 8), "little")
    tail += checksum.to_bytes(4, "big")
    stream = branch.scratch("stream", last + len(tail), np.uint8)
    branch.zero(stream)
    k.write_tokens(
        branch, *shape,
        bytes=filtered, size=size, codes=codes, starts=branch.upload("starts", starts),
        stream=stream,
    )  # fmt: skip
    content = branch.download(stream)
    content[: len(head)] |= np.frombuffer(head, np.uint8)
    content[last:] |= np.frombuffer(tail, np.uint8)
    return content


_PAINT = Job(("image", "inks"), None, np.copy, report=Report("png", without_limit=_compressed))


def suits(picture: Any, path: Path, device: Any) -> bool:
    """Say whether the GPU should write this. The host makes a gray picture a third smaller."""
    if not isinstance(picture, Overlay) or suffix_of(path) != ".png" or device == "cpu":
        return False
    is_large = picture.pixels.ndim == 3 and picture.pixels.size >= 3 * FEWEST_PIXELS
    return is_large and not observe.observers()  # A debugging tool is to see the job alone.


def write(path: Path, overlay: Overlay, device: Any) -> None:
    height, width = overlay.pixels.shape[:2]
    inks = np.broadcast_to(np.uint8(0), (height, width)) if overlay.inks is None else overlay.inks
    (stream,) = execute(Request(_PAINT, (overlay.pixels, inks), device=device))
    if stream is None:
        write_image(path, np.asarray(overlay))
        return
    with replacing(path) as file:
        png_files.write_rgb(file, height, width, stream.data)
