"""The command's start, which comes before the slow imports."""

import os
import signal
import sys

_BLAS_THREADS = "OPENBLAS_NUM_THREADS"


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))  # An import shows no traceback.
    # A closed descriptor would go to the next file that is opened, and messages with it.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)
    sys.stdout, sys.stderr = sys.stdout or os.fdopen(1, "w"), sys.stderr or os.fdopen(2, "w")
    # OpenBLAS is unused, and fails under a thread limit. A captured program must not inherit this.
    was_set = _BLAS_THREADS in os.environ
    os.environ.setdefault(_BLAS_THREADS, "1")

    from pyhough.cli.opening import open_gpu_early

    open_gpu_early(sys.argv[1:])

    import numpy  # noqa: F401  (It reads the setting above.)

    from pyhough.cli import leaving
    from pyhough.cli.main import main as command

    if not was_set:
        del os.environ[_BLAS_THREADS]
    try:
        leaving.end_on_signals()
        status = command()
        leaving.stop_raising()
    except leaving.Signalled as signalled:
        leaving.leave(signalled.status)
    except SystemExit as helped:
        status = int(helped.code or 0)
    # To tear down Python and the driver takes 0.2 s, and only a profiler needs it.
    return status if "CUDA_INJECTION64_PATH" in os.environ else leaving.leave(status)


if __name__ == "__main__":
    sys.exit(main())
