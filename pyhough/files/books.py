"""Writing a TIFF of many pages, one at a time."""

import struct
from contextlib import ExitStack
from pathlib import Path

from PIL.TiffImagePlugin import AppendingTiffWriter

from pyhough.errors import InputError
from pyhough.files.atomic import abandon, replacing

_LARGEST = 2**32 - 1


class _Appender(AppendingTiffWriter):
    _last_page = 0

    def skipIFDs(self) -> None:
        """Pillow would walk through all the earlier pages for each new one."""
        if self._last_page:
            self.f.seek(self._last_page)
        super().skipIFDs()
        self._last_page = self.whereToWriteNewIFDOffset or 0


class BookWriter:
    """The file appears at `close`, if it got a page."""

    def __init__(self, path: Path) -> None:
        self.path, self._stack = path, ExitStack()
        self._appender: _Appender | None = None
        self._size = 0

    def add(self, page: bytes) -> None:
        """A little-endian TIFF of one page."""
        self._size += len(page) + 16  # pages are padded to that
        if self._size > _LARGEST:
            raise InputError(f"cannot write {self.path}: it would pass 4 GB; take fewer --pages")
        try:
            if self._appender is None:
                self._appender = _Appender(self._stack.enter_context(replacing(self.path)))
            self._appender.write(page)
            self._appender.newFrame()
        except (OSError, RuntimeError, struct.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot write {self.path}: {cause}") from None

    def close(self) -> None:
        self._stack.close()

    def abandon(self) -> None:
        abandon(self._stack)
