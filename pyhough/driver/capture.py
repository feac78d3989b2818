"""Living with the caller's stream capture."""

import ctypes
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from pyhough.driver.calls import call, call_quietly, cu

_SEMAPHORE_BYTES = 64
# For each capture: a semaphore that the driver posts when the last copy of its graph is gone, and
# what must last until then. Python code cannot be the callback, which may come during exit.
_kept: dict[int, tuple[ctypes.c_void_p, list[object]]] = {}
_lock = threading.RLock()


@cache
def _libc() -> Any:
    libc = ctypes.CDLL(None)
    libc.malloc.restype = ctypes.c_void_p
    return libc


@contextmanager
def relaxed() -> Iterator[None]:
    """Let this thread allocate, free and wait on other streams without breaking a capture."""
    relaxed_mode = cu.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED
    before = call(cu.cuThreadExchangeStreamCaptureMode, relaxed_mode)
    try:
        yield
    finally:
        call_quietly(cu.cuThreadExchangeStreamCaptureMode, before)


def keep_for_graph(stream: int, objects: Iterable[object]) -> None:
    """Keep these alive for as long as the graph that the stream is capturing may run."""
    _, capture, graph, *_ = call(cu.cuStreamGetCaptureInfo, stream)
    with _lock:
        if int(capture) not in _kept:
            forget_dead_graphs()
            _kept[int(capture)] = _posted_at_end_of(graph), []
        _kept[int(capture)][1].extend(objects)


def _posted_at_end_of(graph: Any) -> ctypes.c_void_p:
    semaphore = ctypes.c_void_p(_libc().malloc(_SEMAPHORE_BYTES))
    _libc().sem_init(semaphore, 0, 0)
    post = cu.CUhostFn(ctypes.cast(_libc().sem_post, ctypes.c_void_p).value)
    flags = cu.CUuserObject_flags.CU_USER_OBJECT_NO_DESTRUCTOR_SYNC
    token = call(cu.cuUserObjectCreate, semaphore.value, post, 1, flags)
    move = cu.CUuserObjectRetain_flags.CU_GRAPH_USER_OBJECT_MOVE
    call(cu.cuGraphRetainUserObject, graph, token, 1, move)
    return semaphore


def forget_dead_graphs() -> None:
    for capture in list(_kept):
        with _lock:
            if capture in _kept and _libc().sem_trywait(_kept[capture][0]) == 0:
                _libc().free(_kept.pop(capture)[0])
