"""Ownership of a driver object."""

import sys
from contextlib import suppress
from typing import Any

from pyhough.driver import capture
from pyhough.driver.gpu import Gpu, forked
from pyhough.errors import CudaError


class Owned:
    """Destroys `handle` with the last reference to it. Subclasses set it once they have one."""

    device: Gpu
    handle: Any = None

    def _destroy(self, handle: Any) -> None:
        raise NotImplementedError

    def destroy(self) -> None:
        # The handle is forgotten first, so that an interrupt cannot have it destroyed twice.
        handle, self.handle = self.handle, None
        if handle is not None:
            self._destroy(handle)

    def __del__(self, exiting: Any = sys.is_finalizing) -> None:
        # At exit the driver frees everything, and this module's names may be gone.
        for _attempt in (1, 2):  # No caller would hear of a failure, or could try again.
            if self.handle is not None and not exiting() and not forked():
                with suppress(CudaError), self.device, capture.relaxed():
                    self.destroy()
