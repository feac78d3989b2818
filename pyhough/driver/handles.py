"""Ownership of a driver object."""

import sys
from typing import Any

from pyhough.driver.device import Device


class Owned:
    """Destroys `handle` with the last reference to it. Subclasses set it once they have one."""

    device: Device
    handle: Any = None

    def _destroy(self) -> None:
        raise NotImplementedError

    def __del__(self, exiting: Any = sys.is_finalizing) -> None:
        # At exit the driver frees everything, and this module's names may be gone.
        if self.handle is not None and not exiting():
            self._destroy()
