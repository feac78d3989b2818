"""From the command's options to trials: what to build, how to launch it, and what to expect."""

import re
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from pyhough import console
from pyhough.cases.case import MODULE, read_case
from pyhough.driver.launch import LaunchShape
from pyhough.errors import CompileError, CudaError, InputError, UsageError
from pyhough.runner import answers, contents, words
from pyhough.runner.answers import Comparison, Tolerances
from pyhough.runner.arithmetic import Names
from pyhough.runner.case_inputs import CaseInputs
from pyhough.runner.kernel import Kernel
from pyhough.runner.module import Module
from pyhough.runner.sizes import Sizes, with_block
from pyhough.runner.trial import Inputs, Outputs, Trial, as_usage
from pyhough.runner.word_inputs import WordInputs
from pyhough.toolchain.c_types import dtype_of
from pyhough.toolchain.compiler import Recipe, is_source
from pyhough.toolchain.names import NameNotFoundError, demangle

Settings = Mapping[str, str]
"""One variant of a sweep: its macros, and perhaps its block."""


def recipe_of(options: Namespace, macros: Names) -> Recipe:
    return Recipe(macros, options.include, options.nvcc, ())


def _sizes(options: Namespace, prefix: str = "") -> Sizes:
    return Sizes(*(getattr(options, prefix + name, None) for name in Sizes._fields))


def _build(file: Path, names: Sequence[str], recipe: Recipe, gpu: int) -> Kernel:
    """Take the first of these kernels that the file has. A template is compiled on request."""
    settings = recipe._asdict() if is_source(file) else {}
    module = Module(file, gpu, **settings)
    for name in names:
        try:
            return module.kernel(name)
        except NameNotFoundError:
            continue
        except InputError as error:
            raise UsageError(str(error)) from None
    if settings and "<" in names[-1]:
        module = Module(file, gpu, **recipe._replace(instances=names[-1:])._asdict())
    with as_usage():
        return module.kernel(names[-1])


class Plan:
    """What a run builds. Its subject is the kernel to check and tune, against a baseline."""

    file: Path
    names: Sequence[str]
    sizes: Sizes
    data_files: Sequence[Path] = ()

    def __init__(self, options: Namespace) -> None:
        self.options, self.limits = options, Tolerances(options.rtol, options.atol)

    def macros(self, settings: Settings) -> Names:
        return dict(self.options.define) | {n: v for n, v in settings.items() if n != "block"}

    def uses_in_sizes(self, macro: str) -> bool:
        """Say whether the command's arithmetic seems to use this macro. An x may join sizes."""
        options = self.options
        texts = [*_sizes(options), *_sizes(options, "against_")]
        texts += [text for word in options.arguments for text in words.arithmetic_in(word)]
        texts += [text for _, word in options.set for text in words.arithmetic_in(word)]
        pattern = rf"(?<![A-Za-wyz_]){re.escape(macro)}(?![A-Za-wyz_])"
        return any(re.search(pattern, text) for text in texts if isinstance(text, str))

    def build(self, macros: Names, file: Path | None = None, names: Sequence[str] = ()) -> Kernel:
        """Build a kernel. A size's macro, like N, is left out if the source declares that name."""
        file, names, options = file or self.file, names or self.names, self.options
        try:
            return _build(file, names, recipe_of(options, macros), options.gpu)
        except CompileError:
            for_sizes = [name for name in macros if self.uses_in_sizes(name)]
            text = file.read_text(errors="replace")
            declared = [
                n
                for n in for_sizes
                if re.search(rf"\b(int|long|unsigned|float|double|\w+_t)\s+{n}\b", text)
            ]
            if not declared:
                raise
        others = {name: value for name, value in macros.items() if name not in declared}
        return _build(file, names, recipe_of(options, others), options.gpu)

    def shape(self, settings: Settings) -> LaunchShape:
        block = Sizes(block=settings.get("block", "").replace("x", ","))
        return self.sizes.overridden(block).shape(self.macros(settings))

    def subject(self, kernel: Kernel, settings: Settings) -> Trial:
        shape = self.shape(settings)
        return Trial(
            kernel, shape, self._inputs(kernel, with_block(self.macros(settings), shape.block))
        )

    def _inputs(self, kernel: Kernel, names: Names) -> Inputs:
        raise NotImplementedError

    def baseline(self) -> Trial | None:
        raise NotImplementedError

    def compare(self, trial: Trial, outputs: Outputs) -> Comparison | None:
        """Compare with the right answer, or return None if there is none."""
        raise NotImplementedError


class WordsPlan(Plan):
    """The plan of `pyhough run FILE KERNEL ARG...`."""

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        self.file, self.names, self.sizes = options.file, [options.kernel], _sizes(options)
        given = [*options.arguments, *(word for _, word in options.set)]
        fields = [field for word in given for field in words.fields_of(word)]
        named = [*given, *(field.source for field in fields if isinstance(field, words.Buffer))]
        named += [each.file for each in options.expect if not each.function]
        self.data_files = [path for path in named if isinstance(path, Path)]
        self._files = {path: contents.load(path) for path in self.data_files}
        self._answers: tuple[object, Outputs] = None, {}

    def _inputs(self, kernel: Kernel, names: Names) -> Inputs:
        return WordInputs(kernel, self.options, self._files, names)

    def baseline(self) -> Trial | None:
        options, macros = self.options, self.macros({})
        if not options.against:
            return None
        kernel = self.build(macros, options.against, [options.against_kernel or options.kernel])
        shape = self.sizes.overridden(_sizes(options, "against_")).shape(macros)
        return Trial(kernel, shape, self._inputs(kernel, with_block(macros, self.shape({}).block)))

    def _wanted(self, inputs: WordInputs, outputs: Outputs) -> Outputs:
        fingerprint = inputs.fingerprint()
        if self._answers[0] != fingerprint:  # A function may be slow, and a sweep is long.
            wanted = {}
            for output, file, function in self.options.expect:
                if function:
                    wanted[str(output)] = answers.from_python(file, function, inputs.for_python())
                else:
                    dtype = outputs[str(output)].dtype
                    wanted[str(output)] = contents.as_type(file, self._files[file], dtype)
            self._answers = fingerprint, wanted
        return self._answers[1]

    def compare(self, trial: Trial, outputs: Outputs) -> Comparison | None:
        if not self.options.expect:
            return None
        assert isinstance(trial.inputs, WordInputs)
        sources = {
            str(output): f"{file}:{function}" if function else str(file)
            for output, file, function in self.options.expect
        }
        return answers.compare(outputs, self._wanted(trial.inputs, outputs), sources, self.limits)


class CasePlan(Plan):
    """The plan of `pyhough run CASE`. With --against, the subject is the rewritten kernel."""

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        self.case = case = read_case(options.file)
        self.inputs = CaseInputs(case, dtype_of(options.as_type or ""))
        self.sizes = Sizes.like(case.shape).overridden(_sizes(options))
        self.sizes = self.sizes.overridden(_sizes(options, "against_"))
        self.file = options.against or case.folder / MODULE
        name = demangle(case.kernel).name.replace("(anonymous namespace)::", "")
        self.names = [options.against_kernel] if options.against_kernel else [case.kernel, name]

    def _inputs(self, kernel: Kernel, names: Names) -> Inputs:
        return self.inputs

    def baseline(self) -> Trial | None:
        case = self.case
        if case.failure or not self.options.against:
            return None
        try:
            kernel = self.build({}, case.folder / MODULE, [case.kernel])
        except CudaError as error:  # The case may come from another kind of GPU.
            console.tell(f"the captured kernel is not timed: {error}")
            return None
        return Trial(kernel, case.shape, self.inputs)

    def compare(self, trial: Trial, outputs: Outputs) -> Comparison | None:
        if self.case.failure:
            return None
        found = answers.compare(outputs, self.inputs.recorded, "what the program got", self.limits)
        if any(
            text.startswith(f"{name} differs")
            for name in self.inputs.untyped
            for text in found.differences
        ):
            found.differences.append(
                "bytes of unknown type were compared exactly; --as f32 gives one"
            )
        return found
