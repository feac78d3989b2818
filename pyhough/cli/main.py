"""Picks the command, and turns whatever ends it into one line and an exit status."""

import argparse
import difflib
import logging
import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from PIL import Image

from pyhough import console
from pyhough.cli.leaving import leave
from pyhough.errors import CompileError, Error, Notice, UsageError
from pyhough.version import __version__

COMMANDS = (
    "lines", "segments", "circles", "canny", "sobel", "distance", "count", "stereo", "deskew",
    "devices", "inspect", "run", "capture",
)  # fmt: skip
_REPEATS = {"+": "{}...", "*": "[{}...]", "?": "[{}]"}


def _command(name: str) -> Any:
    """Import one command. To import them all would double the time of our own imports."""
    return import_module(f"pyhough.cli.commands.{name}")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} -h)")

    def format_help(self) -> str:
        if self.prog == "pyhough":
            listing = "\n".join(f"  {name:10}{_command(name).__doc__}" for name in COMMANDS)
            self.description = f"commands (each takes -h; the options below are lines'):\n{listing}"
        return super().format_help()


def _parser(name: str, is_named: bool) -> argparse.ArgumentParser:
    parser = _Parser(
        prog=f"pyhough {name}" if is_named else "pyhough",
        description=_command(name).__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"pyhough {__version__}")
    _command(name).add_arguments(parser)
    # A usage of one line lets the commands and the everyday options show on the first screen.
    words = ["%(prog)s [options]" if is_named else "%(prog)s [COMMAND] [options]"]
    for each in parser._actions:
        if not each.option_strings:
            words.append(_REPEATS.get(str(each.nargs), "{}").format(each.metavar))
    parser.usage = parser.usage or " ".join(words)
    return parser


def _first_word(arguments: list[str]) -> int | None:
    """Return the place of the first argument that is neither an option nor an option's value."""
    if arguments and not arguments[0].startswith("-"):
        return 0
    possible = [name for name in COMMANDS if name == "lines" or name in arguments]
    actions = [action for name in possible for action in _parser(name, True)._actions]
    with_value = {flag for each in actions if each.nargs != 0 for flag in each.option_strings}
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        if arguments[at] == "--":
            return None
        at += 1 + (arguments[at] in with_value)
    return at if at < len(arguments) else None


def _command_at(arguments: list[str]) -> int | None:
    """Return the place of the command's name; None if there is none, which means `lines`."""
    if (at := _first_word(arguments)) is None:
        return None
    word = arguments[at]
    is_file = os.path.lexists(word)
    if word in COMMANDS:
        if at and is_file and arguments[at + 1 :] and _first_word(arguments[at + 1 :]) is not None:
            raise UsageError(f"{word} is a command and a file; put it first, or write ./{word}")
        return None if at and is_file else at
    if not is_file and re.fullmatch(r"[\w-]+", word):
        near = difflib.get_close_matches(word.lower(), COMMANDS, 1)
        advice = f"did you mean {near[0]}?" if near else f"the commands are {', '.join(COMMANDS)}"
        raise UsageError(f"{word} is no command and no file; {advice}")
    return None


def _parse(arguments: list[str]) -> tuple[Any, argparse.Namespace]:
    at = _command_at(arguments)
    name = "lines" if at is None else arguments[at]
    rest = [word for place, word in enumerate(arguments) if place != at]
    parser = _parser(name, is_named=at is not None)
    parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    return _command(name), parse(rest, argparse.Namespace(typed=arguments))


def main(arguments: Sequence[str] | None = None) -> int:
    Image.MAX_IMAGE_PIXELS = None  # Our own limit, which is higher, applies.
    for library in "tifffile", "nibabel.global":  # We report what matters ourselves.
        logging.getLogger(library).disabled = True
    logging.getLogger("imagecodecs").handlers = [logging.NullHandler()]  # files/libtiff.py listens.
    console.prepare()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: console.notice(str(message))
            warnings.simplefilter("always", Notice)
            warnings.filterwarnings("ignore", module="PIL")  # Odd EXIF does no harm.
            command, options = _parse(list(sys.argv[1:] if arguments is None else arguments))
            status: int = command.run(options)
            sys.stdout.flush()
            return status
    except UsageError as error:
        console.tell(str(error))
        return 2
    except CompileError as error:
        console.tell_lines(str(error))
        return 1
    except (Error, MemoryError) as error:
        console.tell(str(error) or "out of host memory")
        return 1
    except BrokenPipeError:
        leave(141)
    except OSError as error:
        console.tell(f"{os.fsdecode(error.filename or 'output')}: {error.strerror}")
        leave(1)
