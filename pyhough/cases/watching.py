"""Running a program with inject.c inside each of its processes that uses CUDA."""

import os
import select
import signal
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pyhough.cases.program import CaptureError, Directive, HeldLaunch, Process
from pyhough.errors import InputError
from pyhough.paths import BUILT
from pyhough.toolchain.nvidia import find_cupti

Decide = Callable[[Process, HeldLaunch], Directive]
_POLL_SECONDS = 0.05


class Watch:
    """Runs a program, and lets `decide` see one of its launches at a time.

    After `run`, `processes` are those that used CUDA, and `problems` say where watching failed.
    """

    def __init__(self, decide: Decide) -> None:
        self._decide, self._lock = decide, threading.Lock()
        self.processes: list[Process] = []
        self.problems: list[str] = []

    def _serve(self, connection: socket.socket, folder: Path) -> None:
        process = Process(connection, folder)
        self.processes.append(process)
        try:
            for launch in process.launches():
                with self._lock:
                    decision = self._decide(process, launch)
                process.direct(decision)
        except (EOFError, ConnectionError):
            pass
        except (CaptureError, OSError) as error:
            self.problems.append(str(error))
        finally:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)  # This lets the process go on alone.

    def _accept(self, server: socket.socket, child: subprocess.Popen[bytes], folder: str) -> None:
        served = []
        while select.select([server], [], [], _POLL_SECONDS)[0] or child.poll() is None:
            with suppress(BlockingIOError):
                connection, _ = server.accept()
                arguments = connection, Path(tempfile.mkdtemp(dir=folder))
                served.append((connection, threading.Thread(target=self._serve, args=arguments)))
                served[-1][1].start()
        for connection, thread in served:
            with connection:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RD)  # A process may outlive the program.
                thread.join()

    def blind_spots(self) -> list[str]:
        """Say why launches may have gone unseen."""
        graphs = "the program has CUDA graphs, whose nodes cannot be captured; turn them off"
        has_graphs = any(process.has_graphs for process in self.processes)
        return list(dict.fromkeys(self.problems)) + [graphs] * has_graphs

    def run(self, command: Sequence[str]) -> int:
        """Return the program's exit status, as a shell would give it."""
        library = BUILT / "inject.so"
        environment = {"CUDA_INJECTION64_PATH": str(library), "PYHOUGH_CAPTURE_CUPTI": find_cupti()}
        if not library.is_file():
            raise InputError(f"{library} is missing; build it with `make`")
        with (
            tempfile.TemporaryDirectory(prefix="pyhough-") as folder,
            socket.socket(socket.AF_UNIX) as server,
        ):
            environment["PYHOUGH_CAPTURE_SOCKET"] = path = f"{folder}/socket"
            try:
                server.bind(path)
            except OSError as error:
                raise InputError(f"cannot make {path}: {error}; set TMPDIR") from None
            server.listen()
            server.setblocking(False)
            try:
                child = subprocess.Popen(command, env=os.environ | environment, close_fds=False)
            except OSError as error:
                raise InputError(f"cannot run {command[0]}: {error.strerror}") from None
            with _leaving_signals_to(child):
                self._accept(server, child, folder)
        return child.returncode if child.returncode >= 0 else 128 - child.returncode


@contextmanager
def _leaving_signals_to(child: subprocess.Popen[bytes]) -> Iterator[None]:
    """Pass signals on, for the program to decide. A terminal sends it Ctrl-C by itself."""

    def pass_on(number: int, _frame: object) -> None:
        with suppress(OSError):
            if number == signal.SIGINT and os.tcgetpgrp(2) == os.getpgrp():
                return
        child.send_signal(number)

    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    wakeup = signal.set_wakeup_fd(-1)
    handlers = [signal.signal(number, pass_on) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
        signal.set_wakeup_fd(wakeup)
