"""A TIFF page's EXIF and GPS directories, which tifffile reads and cannot write.

A page is written with a stand-in tag for each. Once the file is whole, the directory is appended,
and the stand-in becomes the tag that points to it.
"""

import struct
from contextlib import suppress
from os import SEEK_END
from typing import Any, BinaryIO

import tifffile
from tifffile import DATATYPE

EXIF, GPS, INTEROPERABILITY = 34665, 34853, 40965
Directory = list[tuple[int, int, int, Any]]
"""Each tag's code, type, count and bytes. A tag that points to a directory holds that instead."""


def _read(tiff: Any, offset: int, may_nest: bool) -> Directory:
    form, file = tiff.tiff, tiff.filehandle
    file.seek(offset)
    (count,) = struct.unpack(form.tagnoformat, file.read(form.tagnosize))
    tags: Directory = []
    for number in range(min(count, 4096)):
        with suppress(tifffile.TiffFileError):  # Cameras write tags of no known type.
            tag = tifffile.TiffTag.fromfile(
                tiff, offset=offset + form.tagnosize + number * form.tagsize
            )
            if tag.code != INTEROPERABILITY:
                file.seek(tag.valueoffset)
                tags.append((tag.code, tag.dtype, tag.count, file.read(tag.valuebytecount)))
            elif may_nest:
                tags.append((tag.code, tag.dtype, 1, _read(tiff, tag.valueoffset, False)))
    return tags


def directories_of(page: Any) -> Directory:
    found: Directory = []
    for tag in filter(None, map(page.tags.get, (EXIF, GPS))):
        with suppress(struct.error):  # The file ends before it.
            found.append((tag.code, tag.dtype, 1, _read(page.parent, tag.valueoffset, True)))
    return found


def size_of(tags: Directory) -> int:
    """Return a bound on the bytes that these take in a file."""
    return sum(40 + (size_of(tag[3]) if isinstance(tag[3], list) else len(tag[3])) for tag in tags)


def stand_ins(directories: Directory) -> list[tuple[Any, ...]]:
    """Return a tag for each directory. Its code is the next, which is free and keeps the order."""
    return [(code + 1, DATATYPE.LONG, 1, bytes(4), True) for code, *_ in directories]


def _append(file: BinaryIO, form: Any, content: bytes) -> bytes:
    """Write at an even offset, and return that offset's bytes."""
    end = file.seek(0, SEEK_END)
    file.write(bytes(end % 2) + content)
    return struct.pack(form.offsetformat, end + end % 2)


def _entry(file: BinaryIO, form: Any, code: int, kind: int, count: int, value: Any) -> bytes:
    if isinstance(value, list):
        entries = b"".join([_entry(file, form, *tag) for tag in value])
        directory = struct.pack(form.tagnoformat, len(value)) + entries + bytes(form.offsetsize)
        kind = DATATYPE.LONG8 if form.is_bigtiff else DATATYPE.LONG
        value = _append(file, form, directory)
    elif len(value) > form.offsetsize:
        value = _append(file, form, value)
    return struct.pack(form.tagformat1, code, kind) + struct.pack(form.tagformat2, count, value)


def attach(file: BinaryIO, page: Any, directories: Directory) -> None:
    for pointer in directories:
        if stand_in := page.tags.get(pointer[0] + 1):  # A described stack has it on one page.
            entry = _entry(file, page.parent.tiff, *pointer)
            file.seek(stand_in.offset)
            file.write(entry)
