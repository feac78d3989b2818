"""A run as a standalone C program, with its cubins, inputs and expected outputs."""

import ctypes
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pyhough.arrays.allocator import Slab
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.copies import Copy
from pyhough.debug import c_syntax
from pyhough.driver import memory
from pyhough.driver.launch import Launch
from pyhough.driver.module import Function, ModuleHandle
from pyhough.driver.streams import LEGACY
from pyhough.errors import InputError
from pyhough.files.atomic import write_atomically
from pyhough.observe import Call, Observer, watch
from pyhough.paths import FilePath, checked_path

_PROGRAM = """\
/* One pyhough run, replayed through the CUDA driver API. `make run` builds and runs it. */
#include "{header}"

int main(int argc, char** argv) {{
    int failures = 0;
    CUdevice device;
    CUcontext context;
    printf("replaying %s\\n", {command});
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, argc > 1 ? atoi(argv[1]) : 0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));

{body}
    CHECK(cuDevicePrimaryCtxRelease(device));
    return failures != 0;
}}
"""
_SYNC = "CHECK(cuCtxSynchronize());"
_ALIGNMENT = 256


class _Region(NamedTuple):
    """Addresses in this process, and the C variable that stands for their start."""

    start: int
    end: int
    variable: str
    release: str
    lead: int = 0
    """Bytes at the start that only keep the alignment, and hold nothing."""


class _Emitter(Observer):
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lines: list[str] = []
        self._uses: Counter[str] = Counter()
        self._own: dict[Slab, _Region] = {}
        self._borrowed: list[_Region] = []
        self._modules: dict[ModuleHandle, str] = {}
        self._variables: dict[int, _Region] = {}
        self._kernels: dict[tuple[ModuleHandle, str], str] = {}

    def _fresh(self, wish: str) -> str:
        name = wish = c_syntax.identifier(wish)[:100]
        while self._uses[name]:
            self._uses[wish] += 1
            name = f"{wish}_{self._uses[wish]}"
        self._uses[name] += 1
        return name

    def _save(self, wish: str, content: bytes) -> str:
        """Write a file, and return its name and size as C arguments."""
        name = self._fresh(wish) + ".bin"
        write_atomically(self.folder / name, content)
        return f'"{name}", {len(content)}'

    def _allocate(self, name: str, start: int, size: int, pinned: bool = False) -> _Region:
        variable = self._fresh(f"d_{name}")
        if pinned:
            host = self._fresh(f"h_{name}")
            self.lines += [f"void* {host};", f"CHECK(cuMemAllocHost(&{host}, {size}));"]
            self.lines += [f"memset({host}, 0, {size});"]
            self.lines += [f"CUdeviceptr {variable} = (CUdeviceptr){host};"]
            return _Region(start, start + size, variable, f"CHECK(cuMemFreeHost({host}));")
        self.lines += [f"CUdeviceptr {variable};", f"CHECK(cuMemAlloc(&{variable}, {size or 1}));"]
        return _Region(start, start + size, variable, f"CHECK(cuMemFree({variable}));")

    def _upload(self, target: str, name: str, content: bytes) -> None:
        host = self._fresh(f"h_{name}")
        self.lines += [
            f"u8* {host} = read_file({self._save(f'input_{name}', content)});",
            f"CHECK(cuMemcpyHtoD({target}, {host}, {len(content)}));",
            f"free({host});",
        ]

    def _download(self, source: str, name: str, content: bytes) -> None:
        host = self._fresh(f"h_{name}")
        self.lines += [
            f"u8* {host} = allocate({len(content)});",
            f"CHECK(cuMemcpyDtoH({host}, {source}, {len(content)}));",
            f"failures += differs({host}, {self._save(f'expected_{name}', content)});",
            f"free({host});",
        ]

    def _address(self, array: DeviceArray) -> str:
        """Return an array's address in C. One from before the recording becomes an input."""
        low, high = array.extent
        self._release_dropped()
        if isinstance(array.owner, ModuleHandle):
            self._module(array.owner)
        for region in (*self._own.values(), *self._variables.values(), *self._borrowed):
            if region.start + region.lead <= low and high <= region.end:
                return c_syntax.offset_from(region.variable, array.pointer - region.start)
        lead = low % _ALIGNMENT
        region = self._allocate(array.name, low - lead, high - low + lead)._replace(lead=lead)
        self._borrowed.append(region)
        array.device.synchronize()
        content = array.raw().numpy().tobytes()
        self._upload(c_syntax.offset_from(region.variable, lead), array.name, content)
        return self._address(array)

    def _module(self, module: ModuleHandle) -> str:
        """Return a module's name in C. Its variables keep the values that they first had."""
        if module not in self._modules:
            path = module.path
            file = self._fresh(path.stem) + "." + c_syntax.identifier(path.suffix[1:] or "cubin")
            write_atomically(self.folder / file, path.read_bytes())
            name = self._modules[module] = self._fresh(f"module_{path.stem}")
            self.lines += [f"CUmodule {name};", f'CHECK(cuModuleLoad(&{name}, "{file}"));']
        for symbol, (pointer, size) in module.variables.items():
            if pointer not in self._variables:
                variable = self._fresh(f"d_{symbol}")
                lookup = f"&{variable}, NULL, {self._modules[module]}, {c_syntax.string(symbol)}"
                self.lines += [f"CUdeviceptr {variable};", f"CHECK(cuModuleGetGlobal({lookup}));"]
                self._variables[pointer] = _Region(pointer, pointer + size, variable, "")
                content = ctypes.create_string_buffer(size)
                module.device.synchronize()
                memory.download(ctypes.addressof(content), pointer, size, LEGACY)
                self._upload(variable, symbol, content.raw)
        return self._modules[module]

    def _kernel(self, kernel: Function) -> str:
        key, module = (kernel.module, kernel.name), self._module(kernel.module)
        if key not in self._kernels:
            variable = self._kernels[key] = self._fresh(f"kernel_{kernel.demangled}")
            lookup = f"&{variable}, {module}, {c_syntax.string(kernel.name)}"
            self.lines += [f"CUfunction {variable};", f"CHECK(cuModuleGetFunction({lookup}));"]
        return self._kernels[key]

    def _launch(self, launch: Launch) -> None:
        self.lines.append("")
        arguments = c_syntax.launch_arguments(launch, self._address)
        kernel = self._kernel(launch.kernel)
        params = self._fresh(f"params_{launch.kernel.demangled}")
        self.lines += [
            f"void* {params}[] = {{",
            *(f"    {a}," for a in arguments or ["NULL"]),
            "};",
        ]
        self.lines += c_syntax.launch_statements(kernel, launch.shape, params)

    def _sync(self) -> None:
        if self.lines and self.lines[-1] != _SYNC and not self.lines[-1].startswith("free("):
            self.lines.append(_SYNC)

    def before_call(self, call: Call) -> None:
        # Before, so that a borrowed array is saved as it was, and a launch that faults is kept.
        subject = call.subject
        if isinstance(subject, Launch):
            self._launch(subject)
        elif isinstance(subject, DeviceArray):
            self.lines.append(f"CHECK(cuMemsetD8({self._address(subject)}, 0, {subject.nbytes}));")
        elif call.name == "cuMemcpyHtoDAsync":
            self._upload(self._address(subject.array), subject.array.name, subject.host.tobytes())
        elif call.name == "cuStreamSynchronize":
            self._sync()

    def after_call(self, call: Call) -> None:
        subject = call.subject
        if not call.succeeded:
            return
        if isinstance(subject, Copy) and "DtoH" in call.name:
            subject.array.device.synchronize()
            self._download(self._address(subject.array), subject.array.name, subject.host.tobytes())

    def allocated(self, slab: Slab, stream: int) -> None:
        self._release_dropped()
        self._own[slab] = self._allocate(slab.name, slab.pointer, slab.size, slab.pinned)

    def _release_dropped(self) -> None:
        for slab in [slab for slab in self._own if not slab.live]:
            self.lines.append(self._own.pop(slab).release)

    def job(self, reference: Callable[[], object]) -> None:
        # The caller may have changed its arrays since the last job.
        self.lines += [region.release for region in self._borrowed]
        self._borrowed.clear()

    def result(self, array: DeviceArray) -> None:
        if array.slab and array.slab.pinned:
            expected = self._save(
                f"expected_{array.name}", ctypes.string_at(array.pointer, array.nbytes)
            )
            self.lines.append(f"failures += differs((void*)({self._address(array)}), {expected});")
        else:
            self._download(self._address(array), array.name, array.numpy().tobytes())

    def finish(self) -> None:
        self.lines += ["", _SYNC]
        self.lines += [region.release for region in (*self._own.values(), *self._borrowed)]
        self.lines += [f"CHECK(cuModuleUnload({module}));" for module in self._modules.values()]
        write_program(self.folder, self.lines, ["replay.h"])


def write_program(folder: Path, lines: list[str], headers: list[str]) -> None:
    """Write replay.c, which includes the last header and runs these lines, and its Makefile."""
    body = "\n".join(f"    {line}".rstrip() for line in lines)
    command = c_syntax.string(shlex.join(sys.argv))
    program = _PROGRAM.format(header=headers[-1], command=command, body=body)
    write_atomically(folder / "replay.c", program.encode())
    for source, target in [*zip(headers, headers, strict=True), ("replay.mk", "Makefile")]:
        write_atomically(folder / target, Path(__file__).with_name(source).read_bytes())


def new_folder(path: FilePath) -> Path:
    folder = checked_path(path)
    try:
        folder.mkdir(exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty; name a new folder for the C program")
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from None
    return folder


@contextmanager
def emit_c(folder: FilePath) -> Iterator[None]:
    """Write the block's GPU work into a new or empty folder, for `make -C folder run`.

    A run that fails is written too, up to its failure.
    """
    emitter = _Emitter(new_folder(folder))
    try:
        with watch(emitter):
            yield
    finally:
        emitter.finish()
