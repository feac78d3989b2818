"""Trial: one build of the user's kernel, with a launch shape and the command's arguments."""

import statistics
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyhough import observe
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.streams import Event
from pyhough.debug.profiling import give_head_start
from pyhough.driver.streams import LEGACY
from pyhough.errors import InputError, UsageError
from pyhough.runner import words
from pyhough.runner.answers import Outputs
from pyhough.runner.arguments import RawPointer
from pyhough.runner.kernel import Kernel
from pyhough.runner.module import Module
from pyhough.runner.signature import Parameter
from pyhough.runner.sizes import Shape
from pyhough.runner.words import Buffer, Struct, Value
from pyhough.toolchain.c_types import dtype_of
from pyhough.toolchain.compiler import Recipe, is_source
from pyhough.toolchain.names import NameNotFoundError


@contextmanager
def _as_usage() -> Iterator[None]:
    """What the module refuses here, the user typed."""
    try:
        yield
    except InputError as error:
        message = str(error).replace("wrap it in pyhough.RawPointer", "give it as a .bin file")
        raise UsageError(message) from None


def recipe_of(options: Namespace, macros: Mapping[str, str]) -> Recipe:
    return Recipe(macros, options.include, options.nvcc, ())


def build(file: Path, name: str, macros: Mapping[str, str], options: Namespace) -> Kernel:
    """A template that the source does not instantiate is compiled on request."""
    recipe = recipe_of(options, macros)._asdict() if is_source(file) else {}
    module = Module(file, options.gpu, **recipe)
    if recipe and "<" in name:
        try:
            return module.kernel(name)
        except NameNotFoundError:
            recipe["instances"] = [name]
            module = Module(file, options.gpu, **recipe)
    with _as_usage():
        return module.kernel(name)


def _by_value(word: Value, parameter: Parameter, kernel: str) -> Any:
    given = dtype_of(word.type)
    wanted = None if parameter.is_pointer else parameter.dtype
    which = f"argument {parameter.number} of {kernel}"
    if given is None:
        if wanted is None:
            form = "in:x.npy" if parameter.is_pointer else f"i32:{word.text} or f32:{word.text}"
            raise UsageError(f"{which} needs a form like {form}, not {word.text!r}")
        given = wanted
    if given.itemsize != parameter.size:
        raise UsageError(
            f"{which} has {parameter.size} bytes, and {word.type} has {given.itemsize}"
        )
    is_address = parameter.is_pointer and given.kind in "iu"
    kinds_differ = wanted is not None and (given.base.kind == "f") != (wanted.base.kind == "f")
    if kinds_differ or parameter.is_pointer != is_address:
        raise UsageError(f"{which} is `{parameter.type}`, not {word.type}")
    try:
        value = words.value_of(word.text, given)
        return RawPointer(value) if is_address else value
    except ValueError as error:
        raise UsageError(f"{which} is `{parameter.type}`: {error}") from None


class Trial:
    """`files` holds the content of each file that the command reads."""

    def __init__(self, kernel: Kernel, shape: Shape, files: Outputs, options: Namespace) -> None:
        self.kernel, self.shape, self._files, self._options = kernel, shape, files, options
        parameters = kernel.signature
        if len(parameters) != len(options.arguments):
            described = ", ".join(p.type or f"{p.size} bytes" for p in parameters)
            raise UsageError(
                f"{kernel.demangled} takes {len(parameters)} arguments ({described}), "
                f"not {len(options.arguments)}"
            )

    def _buffer(self, word: Buffer, parameter: Parameter, start: int) -> DeviceArray | None:
        if not (parameter.is_pointer or parameter.may_be_pointer):
            which = f"argument {parameter.number} of {self.kernel.demangled}"
            raise UsageError(f"{which} is no pointer: it has {parameter.size} bytes")
        if word.source:
            content = words.as_type(word.source, self._files[word.source], parameter.dtype)
            return DeviceArray.from_host(content, self.kernel.device, name=word.source.stem)
        if word.target:
            array = DeviceArray(word.shape, word.dtype, self.kernel.device, name=word.target.stem)
            array.upload(np.full(word.shape, start * word.must_be_written, word.dtype))
            return array
        return None

    def _content(self, source: Path | Any) -> Any:
        return self._files[source] if isinstance(source, Path) else source

    def _prepare(self, start: int = 0) -> tuple[Kernel, list[Any]]:
        """The kernel with fresh variables, and fresh arguments."""
        kernel = Kernel(self.kernel.module.reloaded(), self.kernel.name)
        with _as_usage():
            for symbol, source in self._options.set:
                kernel.module.set_variable(symbol, self._content(source))
            for symbol, output in self._options.get:
                kernel.module.variable(symbol, output.dtype)
        values = []
        for word, parameter in zip(self._options.arguments, kernel.signature, strict=True):
            if isinstance(word, Value):
                values.append(_by_value(word, parameter, kernel.demangled))
            elif isinstance(word, Struct):
                values.append(self._content(word.content).tobytes())
            else:
                values.append(self._buffer(word, parameter, start))
        return kernel, values

    def _launch(self, kernel: Kernel, values: list[Any]) -> None:
        with _as_usage():
            kernel(self.shape.grid, self.shape.block, *values, shared=self.shape.shared)

    def run(self, start: int = 0, dumps: dict[int, NDArray[Any]] | None = None) -> Outputs:
        """One launch. `out:` buffers are first filled with `start`; `dumps` gets every buffer."""
        kernel, values = self._prepare(start)
        self._launch(kernel, values)
        kernel.device.synchronize()
        outputs = {}
        for number, (word, value) in enumerate(
            zip(self._options.arguments, values, strict=True), 1
        ):
            if isinstance(value, DeviceArray) and (word.target or dumps is not None):
                content = value.numpy()
                if word.target:
                    outputs[word.target] = content
                if dumps is not None:
                    dumps[number] = content
        for symbol, output in self._options.get:
            outputs[output.target] = kernel.module.variable(symbol, output.dtype).numpy()
        return outputs

    def time(self, repeat: int) -> dict[str, float]:
        """Event times, after a launch that warms up. Each works on what the last one left."""
        with observe.only():
            kernel, values = self._prepare()
            start, end, times = Event(kernel.device), Event(kernel.device), []
            self._launch(kernel, values)
            for _ in range(repeat):
                give_head_start(kernel.device, LEGACY)
                start.record()
                self._launch(kernel, values)
                end.record()
                times.append(1e6 * end.seconds_since(start))
        return {"repeat": repeat, "median_us": statistics.median(times), "min_us": min(times)}

    def facts(self) -> dict[str, Any]:
        """For JSON."""
        kernel, (x, y, z) = self.kernel, self.shape.block
        return {
            "file": str(kernel.module.source),
            "kernel": kernel.name,
            "demangled": kernel.demangled,
            "device": kernel.device.index,
            "grid": self.shape.grid,
            "block": self.shape.block,
            "registers": kernel.attribute("NUM_REGS"),
            "shared": kernel.attribute("SHARED_SIZE_BYTES") + self.shape.shared,
            "occupancy": kernel.occupancy(x * y * z, self.shape.shared),
        }
