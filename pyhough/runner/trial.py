"""Trial: one build of a kernel, with a launch shape and its inputs. Each run starts afresh."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device
from pyhough.driver.launch import LaunchShape
from pyhough.driver.streams import LEGACY
from pyhough.engine import library
from pyhough.errors import InputError, UsageError
from pyhough.kernels import libdebug
from pyhough.runner.contents import Array
from pyhough.runner.kernel import Kernel
from pyhough.runner.module import Module

Outputs = Mapping[str, Array]
# The fill lasts until the launch is queued. In a gap, another process could get the GPU.
_FILLING_CYCLES = 4_000_000


class Loaded(NamedTuple):
    """A launch that is ready on the GPU."""

    kernel: Kernel
    arguments: list[Any]
    arrays: dict[str, DeviceArray]
    read: Callable[[Collection[str]], Outputs]
    """This downloads some of the arrays, by their names."""


class Inputs:
    """What a launch starts from: the command's words, or a case. Buffers go by their names."""

    before: Outputs
    """The content of each buffer."""
    outputs: list[str]
    dumps: Mapping[str, str]
    """The buffers that -d saves, with a part of each one's file name."""
    to_be_written: Collection[str] = ()
    """The outputs that the kernel must fill."""
    constants: Collection[Array] = ()
    """The values that are passed, and those that variables are set to."""

    def load(self, module: Module, symbol: str, start: int = 0) -> Loaded:
        """Put the inputs on the GPU. Outputs that must be filled begin with the value `start`."""
        raise NotImplementedError

    def bytes_to_move(self) -> int:
        """Return what a kernel must read and write to use all its buffers, or 0 if unknown."""
        raise NotImplementedError


@contextmanager
def as_usage() -> Iterator[None]:
    """Turn what a module or a kernel refuses into a usage error, since the user typed it."""
    try:
        yield
    except InputError as error:
        advice = "convert it, as in in:x.npy:f32, or give its bytes as a .bin file"
        message = str(error).replace("to pass it as it is, wrap it in pyhough.RawPointer", advice)
        raise UsageError(message) from None


def _fill_shared(device: Device, byte: int) -> None:
    size = device.shared_per_block
    arguments = byte * 0x01010101, size // 4, _FILLING_CYCLES
    with device:
        fill = libdebug.EXPORTS["fillShared"]
        library.launch_of(fill, device, 2 * device.multiprocessors, 256, size, arguments).issue(
            LEGACY
        )


class Trial(NamedTuple):
    kernel: Kernel
    shape: LaunchShape
    inputs: Inputs

    def load(self, start: int = 0) -> Loaded:
        """Load a new copy of the module, which has its variables as they were compiled."""
        with as_usage():
            return self.inputs.load(self.kernel.module.reloaded(), self.kernel.name, start)

    def launch(self, loaded: Loaded) -> None:
        grid, block, shared, cooperative, cluster = self.shape
        with as_usage():
            loaded.kernel(
                grid,
                block,
                *loaded.arguments,
                shared=shared,
                cooperative=cooperative,
                cluster=cluster,
            )

    def run(
        self, start: int = 0, shared_byte: int | None = None, also: Collection[str] = ()
    ) -> Outputs:
        """Launch once, and return the outputs. Shared memory may first be filled with a byte."""
        loaded = self.load(start)
        if shared_byte is not None:
            _fill_shared(self.kernel.device, shared_byte)
        self.launch(loaded)
        self.kernel.device.synchronize()
        return loaded.read(dict.fromkeys([*self.inputs.outputs, *also]))

    @property
    def shared_bytes(self) -> int:
        return self.kernel.attribute("SHARED_SIZE_BYTES") + self.shape.shared

    def facts(self) -> dict[str, Any]:
        kernel, (x, y, z) = self.kernel, self.shape.block
        with as_usage():
            kernel.checked_shape(*self.shape)
        return {
            "file": str(kernel.module.source),
            "kernel": kernel.name,
            "demangled": kernel.demangled,
            "device": kernel.device.index,
            "grid": self.shape.grid,
            "block": self.shape.block,
            "registers": kernel.attribute("NUM_REGS"),
            "shared": self.shared_bytes,
            "local": kernel.attribute("LOCAL_SIZE_BYTES"),
            "occupancy": kernel.occupancy(x * y * z, self.shape.shared),
        }
