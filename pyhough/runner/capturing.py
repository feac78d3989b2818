"""Choosing the launch to capture while its program runs, and giving the case its folder."""

import os
import shutil
from pathlib import Path
from typing import Self

from pyhough import console
from pyhough.arrays.allocator import readable_size
from pyhough.cases import snapshot
from pyhough.cases.case import MODULE, Case
from pyhough.cases.program import Directive, HeldLaunch, Process
from pyhough.errors import Error, InputError
from pyhough.files.atomic import hidden_beside
from pyhough.runner import sanitizer
from pyhough.runner.case_inputs import CaseInputs
from pyhough.runner.module import Module
from pyhough.runner.printing import short
from pyhough.runner.trial import Trial
from pyhough.toolchain.names import demangle


def _has_part(symbol: str, part: str) -> bool:
    squeezed = "".join(part.split()).lower()
    return part == symbol or squeezed in "".join(demangle(symbol).declaration.split()).lower()


def _is_called(symbol: str, name: str) -> bool:
    whole = demangle(symbol).name
    bare = whole.split("<")[0]
    return name in (symbol, whole, bare, bare.rpartition("::")[2])


class Hunt:
    """Picks the launch to capture, and writes its case into a hidden folder that is then renamed.

    A kernel that is called `name` wins over any whose name only holds it, even an earlier one.
    """

    def __init__(self, name: str, nth: int, folder: Path, program: str) -> None:
        self._name, self._nth, self._program = name, nth, ascii(program)[1:-1]
        self._shown, self._folder = folder, Path(os.path.realpath(folder))
        self._hidden = hidden_beside(self._folder)
        self.matching: dict[str, None] = {}
        self.others: list[str] = []
        self.count = 0
        self.taken = False
        """The launch has come, whether or not it could be captured."""
        self._is_exact = self._is_published = False
        self._doubtful: Case | None = None

    def __enter__(self) -> Self:
        try:
            if self._folder.exists() and any(self._folder.iterdir()):
                raise InputError(f"{self._shown} is not empty; name a new folder for the case")
            self._hidden.mkdir()
        except OSError as error:
            raise InputError(f"cannot write {self._shown}: {error.strerror}") from None
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._hidden, ignore_errors=True)

    def _start_again(self) -> None:
        if self._is_published:
            self._folder.rename(self._hidden)
            console.tell(
                f"a kernel has the very name {self._name!r}, so it is taken in place of that one"
            )
        self.matching, self.count, self._doubtful = {}, 0, None
        self._is_exact, self.taken, self._is_published = True, False, False

    def decide(self, process: Process, launch: HeldLaunch) -> Directive:
        is_exact = _is_called(launch.kernel, self._name)
        if is_exact and not self._is_exact:
            self._start_again()
        if not (is_exact if self._is_exact else _has_part(launch.kernel, self._name)):
            self.others.append(launch.kernel)
            return Directive.IGNORE
        self.matching[launch.kernel] = None
        self.count += 1
        if self.count == self._nth:
            self.taken = True
            self._take(process, launch)
            return Directive.PROCEED
        return Directive.IGNORE if self.taken else Directive.PROCEED

    def _refuse(self, kernel: str, cause: object) -> None:
        console.tell(f"{short(demangle(kernel).name)} was not captured: {cause}")

    def _take(self, process: Process, launch: HeldLaunch) -> None:
        try:
            shutil.rmtree(self._hidden, ignore_errors=True)
            self._hidden.mkdir()
            case = snapshot.take(process, launch, self._program, self._hidden)
            if not case.failure and snapshot.may_use_texture(process, case):
                self._doubtful = case
            else:
                self._publish(case)
        except (EOFError, ConnectionError):
            self._refuse(launch.kernel, "the program ended while its memory was read")
        except OSError as error:
            self._refuse(launch.kernel, f"cannot write {self._shown}: {error.strerror}")
        except Error as error:
            self._refuse(launch.kernel, error)

    def _publish(self, case: Case) -> None:
        size = sum(path.stat().st_size for path in self._hidden.iterdir())
        self._hidden.rename(self._folder)
        self._is_published = True
        failure = f", which {case.failure}" if case.failure else ""
        launch = f"launch {self._nth} of {short(demangle(case.kernel).name)}{failure}"
        console.tell(f"captured {launch} -> {self._shown} ({readable_size(size)})")

    def finish(self) -> None:
        """Keep a doubtful case if it replays. Only that tells whether a number is a texture."""
        if not (case := self._doubtful):
            return
        try:
            kernel = Module(case.folder / MODULE).kernel(case.kernel)
            if sanitizer.replays(Trial(kernel, case.shape, CaseInputs(case, None))):
                self._publish(case)
            else:
                self._refuse(
                    case.kernel, "it uses a texture or a surface, which a case cannot hold"
                )
        except (Error, OSError) as error:
            self._refuse(case.kernel, error)
