"""A loaded file of kernels, and one function of it. These make their context current."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from pyhough.driver.calls import INVALID_VALUE, call, call_quietly, cu
from pyhough.driver.gpu import Gpu
from pyhough.driver.handles import Owned
from pyhough.driver.parameters import Parameters
from pyhough.errors import CudaError, InputError

_LOG_BYTES = 1 << 16


class ModuleHandle(Owned):
    """A cubin, PTX or fatbin. The driver trusts a cubin's header, so check a stranger's first."""

    def __init__(self, path: Path, device: Gpu) -> None:
        self.path, self.device = path, device
        self.variables: dict[str, tuple[int, int]] = {}
        """The address and size of each variable that has been looked up."""
        with device:
            self.handle = call(cu.cuModuleLoad, os.fsencode(path), subject=self)

    def kernel_names(self) -> list[str]:
        """Return the kernels' symbols, which for C++ are mangled."""
        with self.device:
            count = call(cu.cuModuleGetFunctionCount, self.handle)
            functions = call(cu.cuModuleEnumerateFunctions, count, self.handle) if count else []
            return sorted(call(cu.cuFuncGetName, function).decode() for function in functions)

    def find_variable(self, symbol: str) -> tuple[int, int]:
        if symbol not in self.variables:
            with self.device:
                pointer, size = call(cu.cuModuleGetGlobal, self.handle, os.fsencode(symbol))
            self.variables[symbol] = int(pointer), size
        return self.variables[symbol]

    def _destroy(self, handle: Any) -> None:
        call_quietly(cu.cuModuleUnload, handle, subject=self)


def compiler_log(ptx: bytes, device: Gpu) -> str:
    """Compile PTX again for its errors, since cuModuleLoad keeps none."""
    log, option = bytearray(_LOG_BYTES), cu.CUjit_option
    options = [option.CU_JIT_ERROR_LOG_BUFFER, option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
    with device, suppress(CudaError):
        module = call(cu.cuModuleLoadDataEx, ptx + b"\0", 2, options, [log, len(log)])
        call(cu.cuModuleUnload, module)
    return log.split(b"\0")[0].decode(errors="replace")


class Function:
    """A __global__ function. It keeps its module loaded."""

    parameters: Parameters
    """The driver knows only their sizes, so whoever looks the function up describes them."""
    may_start_early = False
    """It waits for the kernel before it by itself, so a graph need not."""

    def __init__(self, module: ModuleHandle, name: str, demangled: str) -> None:
        self.module, self.device, self.name, self.demangled = module, module.device, name, demangled
        self._allows_shared = False
        with self.device:
            symbol = os.fsencode(name)
            self.handle = call(cu.cuModuleGetFunction, module.handle, symbol, subject=self)

    def attribute(self, name: str) -> int:
        """Return CU_FUNC_ATTRIBUTE_<name>, such as "NUM_REGS"."""
        which = getattr(cu.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{name}", None)
        if which is None:
            raise InputError(f"the driver has no kernel attribute {name!r}")
        with self.device:
            return call(cu.cuFuncGetAttribute, which, self.handle)

    def set_attribute(self, name: str, value: int) -> None:
        which = getattr(cu.CUfunction_attribute, f"CU_FUNC_ATTRIBUTE_{name}")
        with self.device:
            call(cu.cuFuncSetAttribute, self.handle, which, value)

    @cached_property
    def parameter_sizes(self) -> list[int]:
        """The size in bytes of each parameter, as compiled."""
        sizes: list[int] = []
        with self.device:
            while True:
                try:
                    sizes.append(call(cu.cuFuncGetParamInfo, self.handle, len(sizes))[1])
                except CudaError as error:
                    if error.result != INVALID_VALUE:  # That is the only sign of the list's end.
                        raise
                    return sizes

    @cached_property
    def shared_limit(self) -> int:
        """The most dynamic shared memory that a block can have."""
        return self.device.shared_per_block - self.attribute("SHARED_SIZE_BYTES")

    def allow_shared(self, shared: int) -> None:
        """Ask for the right to dynamic shared memory, without which a launch gets 48 kB at most."""
        if shared and not self._allows_shared:
            self.set_attribute("MAX_DYNAMIC_SHARED_SIZE_BYTES", self.shared_limit)
            self._allows_shared = True

    def occupancy(self, threads: int, shared: int) -> float:
        """Return the share of a multiprocessor's threads that such blocks can fill."""
        self.allow_shared(shared)
        with self.device as device:
            blocks = call(
                cu.cuOccupancyMaxActiveBlocksPerMultiprocessor, self.handle, threads, shared
            )
        return blocks * -(-threads // 32) * 32 / device.threads_per_multiprocessor
