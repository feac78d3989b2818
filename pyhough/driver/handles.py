"""Ownership of a driver object."""

import sys
from contextlib import suppress
from typing import Any

from pyhough.driver import capture
from pyhough.driver.calls import call_quietly
from pyhough.driver.device import Device, forked
from pyhough.errors import CudaError


class Owned:
    """Destroys `handle` with the last reference to it. Subclasses set it once they have one."""

    device: Device
    handle: Any = None

    def _destruction(self) -> tuple[Any, ...]:
        """The driver function that destroys the handle, and its arguments."""
        raise NotImplementedError

    def destroy(self) -> None:
        """Destroy it now, whatever state the GPU is in. The context must be current."""
        if self.handle is not None:
            call_quietly(*self._destruction(), subject=self)
            self.handle = None

    def __del__(self, exiting: Any = sys.is_finalizing) -> None:
        # At exit the driver frees everything, and this module's names may be gone.
        for _attempt in (1, 2):  # no caller would hear of a failure, or could try again
            if self.handle is not None and not exiting() and not forked():
                with suppress(CudaError), self.device, capture.relaxed():
                    self.destroy()
