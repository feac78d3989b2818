"""Decoding a TIFF's page with libtiff, where tifffile cannot, or would pass over damage."""

import logging
import warnings
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from tifffile import COMPRESSION

from pyhough.errors import Notice
from pyhough.files.kinds import UnusableError
from pyhough.per_thread import PerThread
from pyhough.pictures.rasters import Samples

_ROWS_PER_BAD_ROW = 100  # A fax that came over a telephone line often has a few bad rows.
_warnings = PerThread[list[str] | None](None)


def _is_someone_elses(record: logging.LogRecord) -> bool:
    """Take libtiff's warnings while this thread decodes. It reports a bad row in no other way."""
    if _warnings.value is not None:
        _warnings.value.append(record.getMessage())
    return _warnings.value is None


logging.getLogger("imagecodecs").addFilter(_is_someone_elses)


def decode(path: Path, page: Any, **options: Any) -> Samples:
    """Decode a page. The file is mapped, so a long book costs no more."""
    file, heard = page.parent.filehandle, list[str]()
    file.seek(0)
    content = file.memmap_array(np.uint8, (file.size,)) if file.is_file else file.read()
    with _warnings.holding(heard):
        samples = imagecodecs.tiff_decode(content, page.index, verbose=True, **options)

    # Each row of a fax that has the wrong length gives one warning with "(got 55, expected 300)".
    if bad_rows := [text for text in heard if "(got " in text]:
        # Only Group 3 starts afresh in each row. In the others, one bad row spoils all below it.
        key = page.keyframe
        recovers = key.compression == COMPRESSION.CCITTFAX3
        if not recovers or len(bad_rows) * _ROWS_PER_BAD_ROW > key.imagelength:
            raise UnusableError(f"it is damaged ({bad_rows[0]})")
        warnings.warn(f"{path}: the fax has damaged rows, {len(bad_rows)} in all", Notice, 2)
    return samples
