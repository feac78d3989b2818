"""Writing a file whole or not at all, and never over a file that a command needs."""

import os
import secrets
import shutil
import stat
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pyhough.errors import InputError
from pyhough.paths import FilePath

_unfinished: set[Path] = set()
_starting = threading.RLock()
_protected: dict[object, str] | None = None
"""During a command: what each of its inputs and outputs is, by `_identity`."""


def _identity(path: FilePath) -> object:
    """Return a value that all the names of a file share, whether or not it exists yet."""
    real = Path(os.path.realpath(path))
    try:
        folder = real.parent.stat()
    except OSError:
        return real
    return folder.st_dev, folder.st_ino, real.name


@contextmanager
def protecting(inputs: Iterable[FilePath]) -> Iterator[None]:
    """In every thread, refuse to write over these files, or twice to the same one."""
    global _protected
    _protected = {_identity(path): f"the input {path}" for path in inputs}
    try:
        yield
    finally:
        _protected = None


def _claim(path: FilePath) -> None:
    if (protected := _protected) is not None:
        identity = _identity(path)
        if identity in protected:
            raise InputError(f"{path} would overwrite {protected[identity]}")
        protected[identity] = f"the output {path}"


def hidden_beside(target: Path) -> Path:
    """Return a fresh name for what is being written, from which a rename can reach the target."""
    return target.with_name(f".pyhough-{secrets.token_hex(6)}.partial")


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Give a hidden file to write. If all goes well, it then takes the path's place and mode."""
    try:
        target = Path(os.path.realpath(path))
        if target.is_char_device() or target.is_fifo():  # A rename would replace the device itself.
            # Encoders seek, and a device cannot.
            with tempfile.TemporaryFile() as spool, target.open("wb") as device:
                yield spool
                spool.seek(0)
                shutil.copyfileobj(spool, device)
            return
        partial = hidden_beside(target)
        old = target.stat() if target.exists() else None
        try:
            with _starting:
                _claim(path)
                _unfinished.add(partial)
                file = partial.open("x+b")
            with file:
                if old:
                    partial.chmod(0o600)
                yield file
            if old:
                with suppress(OSError, AttributeError):  # Only root may give a file away.
                    os.chown(partial, old.st_uid, old.st_gid)
                partial.chmod(stat.S_IMODE(old.st_mode))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
            _unfinished.discard(partial)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def write_atomically(path: FilePath, content: bytes | memoryview) -> None:
    """Write a whole file, or leave the old one as it was."""
    with replacing(path) as file:
        file.write(content)


def abandon(stack: ExitStack) -> None:
    """End a stack that holds a `replacing` block as if it had failed, so that no file appears."""
    with suppress(Exception), stack:
        raise InputError


def abandon_files() -> None:
    """For an abrupt end of the process: remove the half-written files, and let no other start."""
    _starting.acquire(timeout=5)
    for partial in list(_unfinished):
        with suppress(OSError):
            partial.unlink()
