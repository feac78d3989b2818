"""A case as a C program, which places the memory as cases/placing.py does."""

from pathlib import Path

from pyhough.cases.placing import spans_of
from pyhough.debug import c_syntax, emitting
from pyhough.driver.launch import LaunchShape
from pyhough.files.atomic import write_atomically
from pyhough.runner.case_inputs import CaseInputs
from pyhough.runner.kernel import Kernel

_BYTES_A_LINE = 16


def _parameters(parameters: list[bytes]) -> list[str]:
    lines = []
    for number, content in enumerate(parameters, 1):
        lines.append(f"u8 argument{number}[] = {{")
        for start in range(0, len(content), _BYTES_A_LINE):
            lines.append(
                "    " + " ".join(f"{byte:#04x}," for byte in content[start:][:_BYTES_A_LINE])
            )
        lines += ["};", f"relocate(argument{number}, {len(content)}, regions, count, 0);"]
    names = [f"argument{number}" for number in range(1, len(parameters) + 1)]
    return [*lines, f"void* params[] = {{{', '.join(names) or 'NULL'}}};"]


def export(kernel: Kernel, shape: LaunchShape, inputs: CaseInputs, folder: Path) -> None:
    """Write a C program that exits 0 if the kernel, perhaps rewritten, gives the case's results."""
    case, module = inputs.case, kernel.module
    folder = emitting.new_folder(folder)
    file = "module." + c_syntax.identifier(module.path.suffix[1:])
    write_atomically(folder / file, module.path.read_bytes())
    lines = ["CUmodule module;", "CUfunction kernel;", f'CHECK(cuModuleLoad(&module, "{file}"));']
    lines.append(f"CHECK(cuModuleGetFunction(&kernel, module, {c_syntax.string(kernel.name)}));")
    lines += [f"CHECK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, {case.stack}));", ""]

    symbols, filled = inputs.variables_in(module), inputs.to_fill(module)
    spans = spans_of([region for region in case.regions if region.address not in symbols])
    for number, (start, end) in enumerate(spans):
        lines.append(f"CUdeviceptr span{number} = map_memory(device, {start:#x}, {end - start});")
    lines += [f"const int count = {len(case.regions)};", "const Region regions[] = {"]
    uploads, comparisons = [], []
    for number, region in enumerate(case.regions):
        if region.address in symbols:
            place = f"variable(module, {c_syntax.string(symbols[region.address])})"
        else:
            span = next(n for n, each in enumerate(spans) if region.address < each.end)
            place = c_syntax.offset_from(f"span{span}", region.address - spans[span].start)
        lines.append(f"    {{{region.address:#x}, {region.size}, {place}}},")
        if region in filled:
            before = after = f"before_{number}.bin"
            write_atomically(folder / before, case.content(region, region.before).data)
            uploads.append(f'upload_region(regions, count, {number}, "{before}");')
            if region.after and region.after != region.before:
                after = f"after_{number}.bin"
                write_atomically(folder / after, case.content(region, region.after).data)
            if region.after:
                comparisons.append(
                    f'failures += region_differs(regions, count, {number}, "{after}");'
                )
    lines += ["    {0, 0, 0},", "};", *uploads, "", *_parameters(case.parameters)]
    lines += c_syntax.launch_statements("kernel", shape, "params")
    lines += ["CHECK(cuCtxSynchronize());", *comparisons]
    emitting.write_program(folder, lines, ["replay.h", "replay_case.h"])
