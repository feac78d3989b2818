"""Picks the command, and turns whatever ends it into one line and an exit status."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from PIL import Image

from pyhough.cli import console, count, devices, distance, inspect, lines, run, sobel, stereo
from pyhough.cli.options import UsageError
from pyhough.errors import CompileError, Error
from pyhough.version import __version__

COMMANDS = {
    module.__name__.rpartition(".")[2]: module
    for module in (lines, sobel, distance, count, stereo, devices, inspect, run)
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} -h)")


def _parse(arguments: list[str]) -> tuple[Any, argparse.Namespace]:
    named = bool(arguments) and arguments[0] in COMMANDS
    name = arguments[0] if named else "lines"
    listing = "\n".join(f"  pyhough {key:9}{module.__doc__}" for key, module in COMMANDS.items())
    parser = _Parser(
        prog=f"pyhough {name}" if named else "pyhough",
        description=COMMANDS[name].__doc__,
        epilog=None if named else f"commands (each takes -h):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"pyhough {__version__}")
    COMMANDS[name].add_arguments(parser)
    parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    return COMMANDS[name], parse(arguments[named:], argparse.Namespace(typed=arguments))


def main(arguments: Sequence[str] | None = None) -> int:
    Image.MAX_IMAGE_PIXELS = None  # our own limit, which is higher, applies
    console.prepare()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: console.tell(str(message))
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
    except KeyboardInterrupt:
        console.leave(130)
    except BrokenPipeError:
        console.leave(141)
    except OSError as error:
        console.tell(f"{os.fsdecode(error.filename or 'output')}: {error.strerror}")
        console.leave(1)
