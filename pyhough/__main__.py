"""The command's start, which comes before the slow imports."""

import os
import signal
import sys


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))  # An import shows no traceback.
    # A closed descriptor would go to the next file that is opened, and messages with it.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)
    sys.stdout, sys.stderr = sys.stdout or os.fdopen(1, "w"), sys.stderr or os.fdopen(2, "w")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused, and it fails under a thread limit

    from pyhough.cli import leaving
    from pyhough.cli.main import main as command

    try:
        leaving.end_on_signals()
        status = command()
        leaving.stop_raising()
    except leaving.Signalled as signalled:
        leaving.leave(signalled.status)
    return status


if __name__ == "__main__":
    sys.exit(main())
