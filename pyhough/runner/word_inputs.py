"""A launch's inputs from the command's words, for one kernel and one set of macros."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pyhough.arrays.array import DeviceArray
from pyhough.debug.c_syntax import WithHandles
from pyhough.errors import UsageError
from pyhough.runner import contents, textures
from pyhough.runner.arguments import RawPointer
from pyhough.runner.arithmetic import Names
from pyhough.runner.contents import Array, Random
from pyhough.runner.kernel import Kernel
from pyhough.runner.module import Module
from pyhough.runner.signature import POINTER_BYTES, Parameter
from pyhough.runner.trial import Inputs, Loaded
from pyhough.runner.words import Buffer, Struct, Value, Word
from pyhough.toolchain.c_types import alignment_of, dtype_of, is_float, known_dtype


class _Named(NamedTuple):
    """This stands for a buffer until it is on the GPU."""

    name: str


Field = _Named | Any
"""A struct's field is a buffer, a NumPy value, or None for the null pointer."""


def _handle_of(buffer: DeviceArray | textures.Texture | None) -> int:
    if buffer is None:
        return 0
    return buffer.pointer if isinstance(buffer, DeviceArray) else int(buffer.handle)


def _packed(fields: list[Field], on_gpu: Mapping[str, Any]) -> WithHandles:
    """Lay the fields out as C does."""
    content, handles, widest = b"", {}, 1
    for field in fields:
        if field is None or isinstance(field, _Named):
            alignment, value = POINTER_BYTES, on_gpu[field.name] if field else None
            part = _handle_of(value).to_bytes(POINTER_BYTES, "little")
        else:
            alignment, value = alignment_of(np.dtype((field.dtype, field.shape))), None
            part = field.tobytes()
        content += bytes(-len(content) % alignment)
        if value is not None:
            handles[len(content)] = value
        content, widest = content + part, max(widest, alignment)
    return WithHandles(content + bytes(-len(content) % widest), handles)


class WordInputs(Inputs):
    """The buffers and values that the words stand for. `files` has each named file's content."""

    before: dict[str, Array]
    dumps: dict[str, str]
    to_be_written: list[str]
    constants: list[Array]

    def __init__(
        self, kernel: Kernel, options: Namespace, files: Mapping[Path, Array], names: Names
    ) -> None:
        self.before, self.dumps = {}, {}
        self.outputs, self.to_be_written, self.constants = [], [], []
        self._files, self._names, self._seed = files, names, options.seed
        self._bytes_in_place, self._source = 0, kernel.module.source
        self._textures: dict[str, tuple[str, ...]] = {}
        if len(kernel.signature) != len(options.arguments):
            described = ", ".join(each.type or f"{each.size} bytes" for each in kernel.signature)
            raise UsageError(
                f"{kernel.demangled} takes {len(kernel.signature)} arguments ({described}), "
                f"not {len(options.arguments)}"
            )
        self._arguments, self._to_set = [], {}
        try:
            for word, parameter in zip(options.arguments, kernel.signature, strict=True):
                which = f"argument {parameter.number} of {kernel.demangled}"
                self._arguments.append(self._argument(word, parameter, which))
            for symbol, word in options.set:
                which = f"--set {symbol}"
                self._to_set[symbol] = self._variable(word)
        except ValueError as error:
            raise UsageError(f"{which}: {error}") from None
        self.constants += self._to_set.values()
        self._to_get = {str(word.target): (symbol, word.type) for symbol, word in options.get}
        self.outputs += self._to_get
        del self._files  # A child process gets a copy of this object.

    def _content(self, word: Buffer, wanted: np.dtype[Any] | None = None) -> Array:
        given = dtype_of(word.type)
        if isinstance(word.source, Random):
            seed = [self._seed, len(self.before) + len(self._to_set)]
            values = contents.random(word.source, self._names, seed)
        elif word.source:
            values = contents.as_type(word.source, self._files[word.source], given or wanted)
        else:
            given = known_dtype(word.type)
            return np.zeros(contents.shape_of(word.shape, given, self._names), given.base)
        is_as_given = given is None or given.base == values.dtype
        return np.asarray(values) if is_as_given else contents.converted(values, given.base)  # type: ignore[union-attr]

    def _variable(self, word: Value | Buffer) -> Array:
        if isinstance(word, Buffer):
            return self._content(word)
        return contents.numbers(word.text, known_dtype(word.type), self._names)

    def _buffer(self, word: Buffer, label: str, wanted: np.dtype[Any] | None) -> _Named | None:
        if not (word.source or word.target):
            return None
        file = word.target or word.source
        is_named = isinstance(file, Path) and (word.target or str(file) not in self.before)
        name, values = str(file) if is_named else f"argument {label}", self._content(word, wanted)
        if word.texture_flags is not None:
            values = textures.texels(values, word.texture_flags)
            textures.check_reads(values, word.texture_flags, self._source)
            self._textures[name] = word.texture_flags
        else:
            self.dumps[name] = f"arg{label}"
        self.before[name] = values
        self._bytes_in_place += values.nbytes if word.source and word.target else 0
        self.outputs += [name] if word.target else []
        self.to_be_written += [name] if word.must_be_written else []
        return _Named(name)

    def _value(self, text: str, dtype: np.dtype[Any]) -> Any:
        self.constants.append(value := contents.value_of(text, dtype, self._names))
        return value

    def _member(self, field: Value) -> Any:
        """Return a struct member's values. Several numbers of a plain type are an array."""
        dtype = known_dtype(field.type)
        texts = [field.text] if dtype.shape else field.text.split(",")
        return [self._value(text, dtype) for text in texts]

    def _by_value(self, word: Value, parameter: Parameter, which: str) -> Any:
        wanted = None if parameter.is_pointer else parameter.dtype
        given = dtype_of(word.type) if word.type else wanted
        if given is None:
            form = "in:x.npy" if parameter.is_pointer else f"i32:{word.text} or f32:{word.text}"
            raise UsageError(f"{which} needs a form like {form}, not {word.text!r}")
        if given.itemsize != parameter.size:
            raise UsageError(
                f"{which} has {parameter.size} bytes, and {word.type} has {given.itemsize}"
            )
        is_address = parameter.is_pointer and given.kind in "iu"
        is_garbled = (
            wanted is not None and given != wanted and any(map(is_float, (given.base, wanted.base)))
        )
        if is_garbled or parameter.is_pointer != is_address:
            raise UsageError(f"{which} is `{parameter.type}`, not {word.type}")
        value = self._value(word.text, given)
        return RawPointer(value) if is_address else value

    def _argument(self, word: Word, parameter: Parameter, which: str) -> Any:
        """Return what a word passes. A struct becomes a list of its fields."""
        if isinstance(word, Path):
            record = np.array(self._files[word])
            return record if record.dtype.names else record.tobytes()
        if isinstance(word, Value):
            return self._by_value(word, parameter, which)
        if isinstance(word, Struct):
            fields: list[Field] = []
            for number, field in enumerate(word.fields, 1):
                label = f"{parameter.number}.{number}"
                fields += (
                    self._member(field)
                    if isinstance(field, Value)
                    else [self._buffer(field, label, None)]
                )
            return fields
        if word.texture_flags is not None:
            if parameter.is_pointer or parameter.size != POINTER_BYTES:
                raise UsageError(f"{which} is no cudaTextureObject_t")
        elif not (parameter.is_pointer or parameter.may_be_pointer):
            raise UsageError(f"{which} is no pointer: it has {parameter.size} bytes")
        return self._buffer(
            word, str(parameter.number), parameter.dtype if parameter.is_pointer else None
        )

    def load(self, module: Module, symbol: str, start: int = 0) -> Loaded:
        for variable, values in self._to_set.items():
            module.set_variable(variable, values)
        arrays, on_gpu = {}, dict[str, Any]()
        for name, values in self.before.items():
            if name in self._textures:
                on_gpu[name] = textures.Texture(module.device, values, self._textures[name])
                continue
            values = np.full_like(values, start) if start and name in self.to_be_written else values
            label = name if name.startswith("argument ") else Path(name).stem
            arrays[name] = on_gpu[name] = DeviceArray.from_host(values, module.device, name=label)
        for name, (variable, spelling) in self._to_get.items():
            arrays[name] = module.variable(variable, known_dtype(spelling))

        def passed(argument: Any) -> Any:
            if isinstance(argument, _Named):
                return (
                    arrays[argument.name]
                    if argument.name in arrays
                    else _packed([argument], on_gpu)
                )
            return _packed(argument, on_gpu) if isinstance(argument, list) else argument

        arguments = list(map(passed, self._arguments))
        return Loaded(
            Kernel(module, symbol),
            arguments,
            arrays,
            lambda some: {n: arrays[n].numpy() for n in some},
        )

    def bytes_to_move(self) -> int:
        return sum(each.nbytes for each in self.before.values()) + self._bytes_in_place

    def fingerprint(self) -> list[Any]:
        """Return what may differ between the variants of a sweep. Random data follows its shape."""
        starts = [(each.shape, each.reshape(-1)[:16].tobytes()) for each in self.before.values()]
        return [*starts, *(each.tobytes() for each in self.constants)]

    def for_python(self) -> list[Any]:
        """Return the arguments for a function that computes the right answer."""

        def plain(argument: Any) -> Any:
            if isinstance(argument, _Named):
                return contents.widened(self.before[argument.name]).copy()
            if isinstance(argument, list):
                return list(map(plain, argument))
            return argument.item() if isinstance(argument, np.generic) else argument

        return list(map(plain, self._arguments))
