"""What is generated from cuda/, and what the compiled kernels may contain."""

import importlib
import re
import shutil
import subprocess

import pytest

from tests.helpers import ROOT, cuda_include
from tools.generate import generated

pytestmark = pytest.mark.spawns


def ptx(tmp_path, library, flags=""):
    """{kernel: its instructions}, built for sm_90."""
    target = tmp_path / "compute_90" / f"{library}.ptx"
    command = ["make", "-s", "-C", ROOT, target, f"OUT_DIR={tmp_path}", f"EXTRA_FLAGS={flags}"]
    subprocess.run(command, check=True)
    return dict(re.findall(r"\.entry (\w+)\((.*?)\n}\n", target.read_text(), re.S))


def test_the_generated_files_are_up_to_date():
    files = generated(cuda_include())
    stale = [path for path, content in files.items() if (ROOT / path).read_text() != content]
    assert stale == [], "run `make generate`"
    present = [*ROOT.glob("pyhough/kernels/lib*"), *ROOT.glob("pyhough/include/lib*")]
    assert {str(path.relative_to(ROOT)) for path in present} <= set(files)


def test_the_headers_compile_together_as_c(tmp_path):
    headers = sorted(ROOT.glob("pyhough/include/*.h"))
    (tmp_path / "all.c").write_text("".join(f'#include "{header}"\n' for header in headers))
    flags = "-std=c99", "-Wall", "-Werror", "-fsyntax-only", "-isystem", cuda_include()
    subprocess.run([shutil.which("cc"), *flags, tmp_path / "all.c"], check=True)


@pytest.mark.parametrize("library", ["libhough", "libstereo"])
def test_kernels_that_start_early_touch_no_memory_before_they_wait(library, tmp_path):
    exports = importlib.import_module(f"pyhough.kernels.{library}").EXPORTS
    early = {name for name, export in exports.items() if export.waits}
    built = ptx(tmp_path, library)
    assert early == {name for name, code in built.items() if "griddepcontrol.wait" in code} != set()
    for name in early:
        before = built[name].partition("griddepcontrol.wait")[0]
        assert not re.search(r"\b(ld|st|atom|red)\.(?!param)", before), name
        assert "ld.global.nc" not in built[name], name


def test_fast_math_changes_no_rounding(tmp_path):
    built = ptx(tmp_path, "libhough", "--use_fast_math")
    built |= ptx(tmp_path, "libstereo", "--use_fast_math")
    assert [
        name for name, code in built.items() if re.search(r"(approx|full)(\.ftz)?\.f32", code)
    ] == []
    assert "fma.rn.f32" in built["vote8Angles"] and "fma.rn.ftz" not in built["vote8Angles"]


def test_a_kernel_with_many_settings_takes_a_struct():
    for path in ROOT.glob("cuda/lib*.cu"):
        for export in importlib.import_module(f"pyhough.kernels.{path.stem}").EXPORTS.values():
            assert len(export.names.split()) <= 12, export.name


def test_python_and_c_lay_each_struct_out_alike(tmp_path):
    checks = []
    for header in ROOT.glob("pyhough/include/*.h"):
        for body, name in re.findall(
            r"typedef struct \{([^}]*)\} Pyhough(\w+);", header.read_text()
        ):
            if header.stem == "launch":
                continue
            module = importlib.import_module(
                f"pyhough.kernels.{header.stem.replace('structs', 'common')}"
            )
            dtype = getattr(module, re.sub(r"\B([A-Z])", r"_\1", name).upper())
            checks.append(f'#include "{header}"')
            checks.append(f'_Static_assert(sizeof(Pyhough{name}) == {dtype.itemsize}, "");')
            for field, ours in zip(re.findall(r"(\w+)[;[]", body), dtype.names, strict=True):
                place = f"offsetof(Pyhough{name}, {field})"
                checks.append(f'_Static_assert({place} == {dtype.fields[ours][1]}, "");')
    assert len(checks) > 100
    (tmp_path / "all.c").write_text("\n".join(["#include <stddef.h>", *checks]))
    flags = "-fsyntax-only", "-isystem", cuda_include()
    subprocess.run([shutil.which("cc"), *flags, tmp_path / "all.c"], check=True)
