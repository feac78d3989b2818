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
from typing import Any, BinaryIO

from pyhough.errors import InputError
from pyhough.paths import FilePath

_unfinished: dict[Path, Any] = {}
"""Each hidden file, with a lock that is held while it is being created."""
_is_leaving = threading.Event()
_protected: dict[object, str] | None = None
"""During a command: what each of its inputs and outputs is, by `_identity`."""


def _followed(path: FilePath) -> Path:
    """Return the file that a link leads to. Resolving every folder too would slow a large run."""
    return Path(os.path.realpath(path) if os.path.islink(path) else path)  # noqa: PTH114


def _identity(target: Path) -> object:
    """Return a value that all the names of a file share, whether or not it exists yet."""
    try:
        folder = target.parent.stat()
    except OSError:
        return os.path.realpath(target)
    return folder.st_dev, folder.st_ino, target.name


@contextmanager
def protecting(inputs: Iterable[FilePath]) -> Iterator[None]:
    """In every thread, refuse to write over these files, or twice to the same one."""
    global _protected
    _protected = {_identity(_followed(path)): f"the input {path}" for path in inputs}
    try:
        yield
    finally:
        _protected = None


def _claim(path: FilePath, target: Path) -> None:
    if (protected := _protected) is not None:
        mine = f"the output {path}"
        if (owner := protected.setdefault(_identity(target), mine)) is not mine:
            raise InputError(f"{path} would overwrite {owner}")


def hidden_beside(target: Path) -> Path:
    """Return a fresh name for what is being written, from which a rename can reach the target."""
    return target.with_name(f".pyhough-{secrets.token_hex(6)}.partial")


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Give a hidden file to write. If all goes well, it then takes the path's place and mode."""
    try:
        target, old = _followed(path).absolute(), None
        with suppress(FileNotFoundError):
            old = target.stat()
        # A rename would replace a device itself.
        if old and (stat.S_ISCHR(old.st_mode) or stat.S_ISFIFO(old.st_mode)):
            # Encoders seek, and a device cannot.
            with tempfile.TemporaryFile() as spool, target.open("wb") as device:
                yield spool
                spool.seek(0)
                shutil.copyfileobj(spool, device)
            return
        _claim(path, target)
        partial = hidden_beside(target)
        try:
            with _unfinished.setdefault(partial, threading.RLock()):
                file = None if _is_leaving.is_set() else partial.open("x+b")
            while file is None:
                threading.Event().wait()  # The process is about to end.
            with file:
                if old:
                    partial.chmod(0o600)
                yield file
            if old:
                with suppress(OSError, AttributeError):  # Only root may give a file away.
                    os.chown(partial, old.st_uid, old.st_gid)
                partial.chmod(stat.S_IMODE(old.st_mode))
            partial.replace(target)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
        finally:
            _unfinished.pop(partial, None)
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
    _is_leaving.set()
    for partial, creating in _unfinished.copy().items():
        creating.acquire(timeout=5)
        with suppress(OSError):
            partial.unlink()
