"""Writing a case from a launch that its process holds."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pyhough.arrays.allocator import readable_size
from pyhough.cases import case as stored
from pyhough.cases.case import Bytes, Case, PageWriter, Region
from pyhough.cases.driver_calls import error_name
from pyhough.cases.pointers import Ranges, words_of
from pyhough.cases.program import CaptureError, Directive, HeldLaunch, Process
from pyhough.driver.calls import NOT_READY
from pyhough.toolchain import binaries
from pyhough.toolchain.binaries import Cubin

PATIENCE_SECONDS = 60
_CHUNK_BYTES = 256 * stored.PAGE_BYTES
_LOWEST_ADDRESS = 1 << 20
Extent = tuple[int, int]


def _cubin_of(process: Process, module: int, kernel: str) -> tuple[Path, Cubin]:
    """Find a module's cubin, by the kernel's name if the driver's calls did not show it."""
    known = process.cubin_of_module.get(module)
    section = f".text.{kernel}\0".encode()
    if known and section in known.read_bytes():
        paths = [known]
    else:
        paths = [path for path in process.cubins if section in path.read_bytes()]
    found = [(path, binaries.read(path)) for path in paths]
    cubins = [(path, cubin) for path, cubin in found if isinstance(cubin, Cubin)]
    if not cubins:
        raise CaptureError("the driver did not show the cubin that holds it")
    if len({cubin.code_of(kernel) for _, cubin in cubins}) > 1:
        raise CaptureError("several modules have a different kernel of that name")
    return cubins[-1]


def _allocations(
    process: Process, parameters: list[bytes], variables: list[Extent]
) -> list[Extent]:
    """List the live allocations. Pieces mapped side by side are joined, as one buffer may span
    them.
    """
    words = [int(word) for parameter in parameters for word in words_of(parameter)]
    addresses = dict.fromkeys(words, False) | process.allocations
    is_mapped: dict[Extent, bool] = {}
    for address, was_mapped in addresses.items():
        if address >= _LOWEST_ADDRESS and (extent := process.allocation_at(address)):
            is_mapped[extent] = was_mapped or is_mapped.get(extent, False)
    joined: list[Extent] = []
    mapped_end = 0
    for start, end in sorted(is_mapped):
        if any(start < high and low < end for low, high in variables):
            continue
        if is_mapped[start, end] and start == mapped_end:
            joined[-1] = joined[-1][0], end
        elif not joined or start >= joined[-1][1]:
            joined.append((start, end))
        mapped_end = end if is_mapped[start, end] else 0
    return joined


def _chunks(process: Process, region: Region) -> Iterator[Bytes]:
    for start in range(region.address, region.end, _CHUNK_BYTES):
        yield np.frombuffer(process.read(start, min(_CHUNK_BYTES, region.end - start)), np.uint8)


def _refuse_large(total: int, largest: int) -> None:
    if total > stored.LARGEST_MEMORY:
        raise CaptureError(
            f"it can reach {readable_size(total)}, of which {readable_size(largest)} are one "
            f"allocation, and a case holds {readable_size(stored.LARGEST_MEMORY)} at most; use a "
            "smaller input, or turn off the framework's memory pool"
        )


def _reachable(process: Process, case: Case, module: int, cubin: Cubin, pages: PageWriter) -> None:
    """Store the variables, and the memory that they and the parameters lead to, by any steps."""
    found = {symbol: process.variable(module, symbol) for symbol in cubin.variables}
    variables = {extent: symbol for symbol, extent in found.items() if extent}
    extents = [*variables, *_allocations(process, case.parameters, [*variables])]
    ranges, reached = Ranges(extents), list(range(len(variables)))
    known = set(reached)

    def follow(content: bytes | Bytes) -> None:
        new = set(np.unique(ranges.find(words_of(content))[1]).tolist()) - known
        known.update(new)
        reached.extend(sorted(new))
        if new:
            sizes = [extents[number][1] - extents[number][0] for number in reached]
            _refuse_large(sum(sizes), max(sizes))

    for parameter in case.parameters:
        follow(parameter)
    for number in reached:  # The list grows on the way.
        start, end = extents[number]
        case.regions.append(region := Region(start, end - start, variables.get((start, end)), []))
        for chunk in _chunks(process, region):
            region.before += pages.add(chunk)
            follow(chunk)
    case.regions.sort(key=lambda region: region.address)


def _outcome(process: Process) -> str | None:
    """Let the launch run, and say how it failed, if it did."""
    try:
        result = (
            process.ask(Directive.FOLLOW).a
            or process.ask(Directive.WAIT, 1000 * PATIENCE_SECONDS).a
        )
    except (EOFError, ConnectionError):
        return "had not ended when the program did"
    if result == NOT_READY:
        return f"had not ended after {PATIENCE_SECONDS} s"
    return f"failed with {error_name(result)}" if result else None


def take(process: Process, launch: HeldLaunch, program: str, folder: Path) -> Case:
    """Fill an empty folder. The caller lets the process go on."""
    if launch.is_in_graph:
        raise CaptureError(
            "the program was recording a CUDA graph, whose nodes cannot be captured; "
            "run it with graphs turned off"
        )
    if result := process.ask(Directive.WAIT, 1000 * PATIENCE_SECONDS).a:
        late = f"earlier work had not ended after {PATIENCE_SECONDS} s"
        failed = f"earlier work failed with {error_name(result)}; capture the launch before it"
        raise CaptureError(late if result == NOT_READY else failed)
    module, carveout, stack = process.describe()
    path, cubin = _cubin_of(process, module, launch.kernel)
    shutil.copyfile(path, folder / stored.MODULE)
    parameters = process.parameters()
    case = Case(folder, program, launch.kernel, launch.shape, parameters, carveout, stack, [])
    with (folder / stored.MEMORY).open("wb") as file:
        pages = PageWriter(file)
        _reachable(process, case, module, cubin, pages)
        case.failure = _outcome(process)
        for region in case.regions if case.failure is None else ():
            region.after = [page for chunk in _chunks(process, region) for page in pages.add(chunk)]
    stored.write_description(case)
    return case


def may_use_texture(process: Process, case: Case) -> bool:
    """Say whether a word equals a texture's handle. Handles are small, so it need not be one."""
    variables = [
        case.content(each, each.before).tobytes() for each in case.regions if each.variable
    ]
    handles = list(process.textures)
    return any(np.isin(words_of(each), handles).any() for each in (*case.parameters, *variables))
