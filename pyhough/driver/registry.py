"""Pinning the caller's own arrays for the length of a call, which doubles a large copy's speed.

The driver refuses a copy that is only partly in a pinned range, and threads may pass views of one
array. So every copy claims its bytes here, and is cut where other claims begin and end.
"""

import threading
from mmap import PAGESIZE

from pyhough.driver.calls import call, call_quietly, cu
from pyhough.errors import CudaError

PORTABLE, READ_ONLY = 1, 8  # CU_MEMHOSTREGISTER_*
SMALLEST_PINNED = 3 << 20  # below this, the driver's own staging is as fast


class Claim:
    def __init__(self, start: int, end: int, flags: int | None) -> None:
        self.start, self.end, self.users = start, end, 0
        self.flags = flags
        """How we pinned the range; None if we did not."""


_claims: list[Claim] = []
_lock = threading.RLock()


def register(address: int, size: int, flags: int) -> bool:
    """Whether the system agreed to pin this memory. The context must be current."""
    try:
        call(cu.cuMemHostRegister, address, size, flags)
    except CudaError as error:
        if error.sticky:
            raise
        return False
    return True


def _is_pinned(address: int) -> bool:
    try:
        call(
            cu.cuPointerGetAttribute,
            cu.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            address,
        )
    except CudaError:
        return False
    return True


def _read_only_part(start: int, end: int) -> tuple[int, bool]:
    """Where the first part of a range ends, and whether that part is whole pages.

    Only those may be pinned read-only. An array next door, in a shared page, could otherwise not
    be pinned for a download, and after that refusal the copies fault.
    """
    next_page, last_page = start + -start % PAGESIZE, end - end % PAGESIZE
    if next_page >= last_page:
        return end, False
    return (last_page, True) if start == next_page else (next_page, False)


def claim(start: int, end: int, flags: int | None) -> Claim:
    """The range that holds `start`. A new one ends by `end`, and is pinned with any `flags`."""
    with _lock:
        for other in _claims:
            if other.start <= start < other.end:
                other.users += 1
                return other
            if start < other.start:
                end = min(end, other.start)
        if flags is not None and flags & READ_ONLY:
            end, is_whole_pages = _read_only_part(start, end)
            flags = flags if is_whole_pages else None
        worthwhile = flags is not None and end - start >= SMALLEST_PINNED and not _is_pinned(start)
        if not (worthwhile and register(start, end - start, flags or 0)):
            flags = None
        _claims.append(new := Claim(start, end, flags))
        new.users = 1
        return new


def give_up(held: Claim) -> None:
    """After the copies have ended. To unpin waits for the whole GPU."""
    with _lock:
        held.users -= 1
        if held.users == 0:
            _claims.remove(held)
            if held.flags is not None:
                call_quietly(cu.cuMemHostUnregister, held.start)
