"""See inside a run. Each tool is a context manager, acts on the calling thread, and nests."""

from pyhough.debug.checking import check
from pyhough.debug.emitting import emit_c
from pyhough.debug.profiling import profile
from pyhough.debug.recording import stages
from pyhough.debug.tracing import trace
from pyhough.engine.library import cubins

__all__ = ["check", "cubins", "emit_c", "profile", "stages", "trace"]
