"""Module: a loaded file of kernels, and its variables."""

import copy
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from pyhough.arrays.allocator import Slab
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device, as_device
from pyhough.driver.calls import NOT_FOUND
from pyhough.driver.module import ModuleHandle, compiler_log
from pyhough.errors import CompileError, CudaError, InputError, Notice
from pyhough.paths import checked_path
from pyhough.runner.kernel import Kernel
from pyhough.toolchain import binaries, compiler, names

_INVALID_PTX, _UNSUPPORTED_PTX_VERSION = 218, 222


class Module(ModuleHandle):
    """A .cu file, cubin, PTX or fatbin, loaded on one GPU with cuModuleLoad.

    nvcc compiles source for that GPU, into a cache, with `defines` (-D), `include_dirs` (-I) and
    any other `flags`. `instances` are templates to compile that the source does not itself use,
    like "reduce<float, 256>". `path` is the file that was loaded, and `log` has nvcc's warnings.
    """

    device: Device
    log = ""
    cubin: binaries.Cubin | None = None
    _instances: Mapping[str, str] = {}

    def __init__(
        self,
        path: str | os.PathLike[str],
        device: Device | int = 0,
        *,
        defines: Mapping[str, object] | None = None,
        include_dirs: Sequence[str | os.PathLike[str]] = (),
        flags: Sequence[str] = (),
        instances: Sequence[str] = (),
    ) -> None:
        self.source = self.path = checked_path(path)
        if not self.path.is_file():
            raise InputError(f"{self.path}: no such file")
        recipe = compiler.Recipe({} if defines is None else defines, include_dirs, flags, instances)
        if not recipe.is_well_formed():
            raise InputError("defines is a dict, and include_dirs, flags and instances are lists")
        if compiler.is_source(self.path):
            architecture = as_device(device).architecture
            self.path, self.log = compiler.compile_source(self.source, architecture, recipe)
        elif any(recipe):
            raise InputError(f"{path} is compiled already, so it takes no macros or other flags")
        content = binaries.read(self.path)
        self.cubin = content if isinstance(content, binaries.Cubin) else None
        self._kind = "cubin" if self.cubin else content
        if self.cubin:
            self._instances = {
                name: self.cubin.kernel_pointed_to(f"{compiler.INSTANCE}{number}")
                for number, name in enumerate(instances)
            }
        self._load(as_device(device))

    def reloaded(self) -> Self:
        """Load another copy, whose variables have their first values."""
        twin = copy.copy(self)
        twin.handle = None
        twin._load(self.device)
        return twin

    def _load(self, device: Device) -> None:
        self._slabs: dict[str, Slab] = {}
        try:
            super().__init__(self.path, device)
        except CudaError as error:
            if error.call != "cuModuleLoad":
                raise
            built_for = f", built for {self.cubin.architecture}," if self.cubin else ""
            message = f"{self.source}{built_for} does not load on {device.architecture}: {error}"
            if error.result in (_INVALID_PTX, _UNSUPPORTED_PTX_VERSION):
                log = compiler_log(self.path.read_bytes(), device)
                raise CompileError(f"{message}\n{log}".strip()) from None
            raise CudaError(message, error.call, error.result) from None

    def kernel(self, name: str, signature: str | None = None) -> Kernel:
        """Look a kernel up, by its C++ name, like "demo::scale<float>", or by its symbol.

        A C++ kernel knows its parameters' types. For extern "C", declare them as a `signature`,
        "float* x, u32 count", or pass numbers as NumPy scalars.
        """
        if not isinstance(name, str) or not isinstance(signature, str | None):
            raise InputError("a kernel's name and signature are strings")
        symbols = list(self.cubin.kernels) if self.cubin else self.kernel_names()
        try:
            found = names.find(self._instances.get(name, name), symbols, "kernel", self.source)
        except names.NameNotFoundError as error:
            if "<" not in name or self.path == self.source:
                raise
            raise names.NameNotFoundError(
                f"{error}; Module(..., instances=[{name!r}]) compiles it"
            ) from None
        return Kernel(self, found.symbol, signature)

    @property
    def hides_variables(self) -> bool:
        """Whether `variable_symbols` may miss some. The driver lists none."""
        return self._kind == "fatbin"

    def variable_symbols(self) -> list[str]:
        if self._kind != "ptx":
            return list(self.cubin.variables) if self.cubin else []
        declaration = r"^(?:\.\w+ )*\.(?:global|const) (?:\S+ )*?\.[a-z]\d+ (?!__|\$)([\w$]+)"
        return re.findall(declaration, self.path.read_text(errors="replace"), re.MULTILINE)

    def _variable_slab(self, name: str) -> Slab:
        if self.cubin and name in self.cubin.variables:
            symbol = name
        elif self.cubin:
            symbol = names.find(name, self.cubin.variables, "variable", self.source).symbol
        else:  # The driver lists no variables.
            symbol = names.mangled_variable(name)
        try:
            pointer, size = self.find_variable(symbol)
        except CudaError as error:
            if error.result != NOT_FOUND:
                raise
            raise InputError(f"{self.source} has no variable {name!r}") from None
        slab = self._slabs.setdefault(symbol, Slab(self.device, symbol, size))
        slab.pointer = pointer
        return slab

    def variable(self, name: str, dtype: DTypeLike = np.uint8) -> DeviceArray:
        """View a __constant__ or __device__ variable as a flat array. No file records its type."""
        slab, dtype = self._variable_slab(name), np.dtype(dtype)
        if not dtype.itemsize or slab.size % dtype.itemsize:
            raise InputError(f"{name} has {slab.size} bytes, which is no whole number of {dtype}")
        return DeviceArray.over(slab, (slab.size // dtype.itemsize, *dtype.shape), dtype.base, self)

    def set_variable(self, name: str, values: Any) -> None:
        """Copy a NumPy array, scalar or record, of the variable's own type, to its start."""
        if not isinstance(values, np.ndarray | np.generic) or values.dtype.hasobject:
            raise InputError(f"{name} takes a NumPy array or scalar, whose type sets its bytes")
        target = self.variable(name)
        sizes = f"{name} has {target.nbytes:,} bytes, and "
        sizes += f"{values.size:,} {values.dtype} take {values.nbytes:,}"
        if values.nbytes > target.nbytes:
            raise InputError(sizes)
        if values.nbytes < target.nbytes:
            warnings.warn(f"{sizes}; the rest stays as it was", Notice, 2)
        content = values.astype(values.dtype.newbyteorder("=")).tobytes()
        target[: len(content)].upload(np.frombuffer(content, np.uint8))
