"""Writing many pages into one TIFF or NIfTI file, in the memory of one."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO

import numpy as np
import tifffile

from pyhough.errors import InputError
from pyhough.files import nifti, tiff_exif, tiff_pages, tiff_stacks
from pyhough.files.atomic import replacing
from pyhough.files.kinds import SMALL_TIFF_BYTES, is_nifti
from pyhough.files.stacks import ONE_PAGE, Stack
from pyhough.files.tiff_pages import CodedPage

LARGEST_CLASSIC_TIFF = 2**32 - 1
_HEADER_BYTES, _SEGMENT_BYTES = 1024, 8  # These bound what a page and a strip add to their pixels.
Series = tuple[Stack, list[CodedPage]]


def _form(page: CodedPage) -> list[Any]:
    names = "shape", "dtype", "photometric", "compression", "rowsperstrip", "jpegtables"
    return [page.patches, *map(page.options.get, names)]


def _series(stack: Stack, pages: list[CodedPage]) -> list[Series]:
    """Keep a stack's description only if it is true of these pages."""
    if len(pages) == 1:
        return [(stack.part(1), pages)]
    is_whole = stack.dialect and len(pages) == stack.size
    if is_whole and all(_form(page) == _form(pages[0]) for page in pages):
        return [(stack, pages)]
    return [(ONE_PAGE, [page]) for page in pages]


def _dialect(series: Sequence[Series], is_big: bool) -> str:
    """Choose the input's own way to describe the stacks, where it can hold them."""
    (stack, (page, *_)), *others = series
    axes = [tiff_stacks.written_axes(each) for each, _ in series]
    if not all(each.dialect for each, _ in series):
        return ""
    if None in axes or stack.dialect == "shaped":
        return "shaped"
    is_usual = page.options["dtype"].char in ("BHhf" if len(page.options["shape"]) == 2 else "B")
    is_in_order = list(stack.axes) == sorted(stack.axes, key="TIQZC".index)
    fits = is_usual and is_in_order and not (others or is_big)
    return "imagej" if fits and stack.dialect != "ome" else "ome"


def _options(stack: Stack, page: CodedPage, dialect: str) -> dict[str, Any]:
    options: dict[str, Any] = {**page.options, "metadata": None}
    options["shape"] = *stack.shape, *page.options["shape"]
    own_axes = "YXS"[: len(page.options["shape"])]
    if dialect == "shaped":
        options["metadata"] = {"axes": stack.axes + own_axes}
    elif dialect:
        describe = tiff_stacks.imagej_options if dialect == "imagej" else tiff_stacks.ome_options
        options |= describe(stack)
        options["metadata"]["axes"] = f"{tiff_stacks.written_axes(stack)}{own_axes}"
    return options


class StackWriter:
    """Gathers pages into one file, which appears at `close`.

    The pages wait in a temporary file, since their order, count and size decide the headers.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._spool: Any = None
        self._stacks: dict[int, tuple[Stack, dict[int, CodedPage]]] = {}
        self._size = 0

    def _new_spool(self) -> Any:
        is_device = self.path.exists() and not self.path.is_file()
        folder = None if is_device else str(self.path.parent)
        return SpooledTemporaryFile(SMALL_TIFF_BYTES, dir=folder)

    def add(self, page: Any, stack: Stack, index: int) -> None:
        """Take an array or a CodedPage, with its place in its stack."""
        page = tiff_pages.plain(page) if isinstance(page, np.ndarray) else page
        try:
            self._spool = self._spool or self._new_spool()
            spans = [(self._spool.tell(), self._spool.write(each)) for each in page.segments]
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from None
        self._stacks.setdefault(stack.number, (stack, {}))[1][index] = page._replace(segments=spans)
        notes = [tag[3] for tag in page.options.get("extratags", ())]
        self._size += sum(size + _SEGMENT_BYTES for _, size in spans) + _HEADER_BYTES
        self._size += sum(map(len, [*notes, page.options.get("iccprofile") or b""]))
        self._size += tiff_exif.size_of(page.directories)

    def _segments(self, pages: Sequence[CodedPage]) -> Iterator[bytes]:
        for page in pages:
            for start, size in page.segments:
                self._spool.seek(start)
                yield self._spool.read(size)

    def _write_tiff(self, file: BinaryIO, series: Sequence[Series]) -> None:
        pages = [page for _, some in series for page in some]
        is_big = self._size > LARGEST_CLASSIC_TIFF
        dialect = _dialect(series, is_big)
        flags = {"imagej": dialect == "imagej", "ome": dialect == "ome", "bigtiff": is_big}
        with tifffile.TiffWriter(file, byteorder=pages[0].byteorder, **flags) as tiff:
            for stack, some in series:
                options = _options(stack, some[0], dialect)
                tiff.write(self._segments(some), software=False, **options)
        if any(page.patches or page.directories for page in pages):
            file.seek(0)
            with tifffile.TiffFile(file) as written:
                for header, page in zip(written.pages, pages, strict=True):
                    for name, value in page.patches.items():
                        header.aspage().tags[name].overwrite(value)
                    tiff_exif.attach(file, header.aspage(), page.directories)

    def close(self) -> None:
        stacks = [(s, [pages[n] for n in sorted(pages)]) for s, pages in self._stacks.values()]
        with self._spool, replacing(self.path) as file:
            if not is_nifti(self.path):
                draft = io.BytesIO() if self._size < SMALL_TIFF_BYTES else file
                try:
                    self._write_tiff(draft, [one for each in stacks for one in _series(*each)])
                except (ValueError, tifffile.OmeXmlError) as error:
                    raise InputError(f"cannot write {self.path}: {error}") from None
                if isinstance(draft, io.BytesIO):
                    file.write(draft.getvalue())
                return
            stack, pages = stacks[0]
            if len(stacks) > 1 or any(_form(page) != _form(pages[0]) for page in pages):
                raise InputError(f"cannot write {self.path}: NIfTI holds one stack of equal pages")
            shape, dtype = pages[0].options["shape"], pages[0].options["dtype"]
            order, header = nifti.arranged(self.path, stack, len(pages), shape, dtype)
            nifti.write(self.path, file, header, self._segments([pages[n] for n in order]))

    def abandon(self) -> None:
        if self._spool:
            self._spool.close()


def write_stack(path: Path, pages: Sequence[Any], stack: Stack = ONE_PAGE) -> None:
    """Write one page, or the slices of one volume."""
    writer, stack = StackWriter(path), stack.part(len(pages))
    try:
        for index, page in enumerate(pages):
            writer.add(page, stack, index)
        writer.close()
    finally:
        writer.abandon()
