"""Pinning the caller's own arrays for the length of a call, which doubles a large copy's speed.

The driver refuses a copy that is only partly in a pinned range, and threads may pass views of one
array. So every copy claims its bytes here, and is cut where other claims begin and end.
"""

import threading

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


def claim(start: int, end: int, flags: int | None) -> Claim:
    """The range that holds `start`. A new one goes up to `end`, and is pinned with any `flags`."""
    with _lock:
        for other in _claims:
            if other.start <= start < other.end:
                other.users += 1
                return other
            if start < other.start:
                end = min(end, other.start)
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
