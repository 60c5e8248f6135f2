"""Compiles the kernels: Cython turns each into C, and Zig's C compiler that into an extension module.

Hatch runs this for a wheel or an editable install. `python hatch_build.py` does the same by itself.
"""

import os
import runpy
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from Cython.Compiler.Main import CompilationOptions, compile_single
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent.resolve()
SOURCE = ROOT / "src"
C_FILES = ROOT / "build"
HEADERS = Path(sysconfig.get_path("include"))
SUFFIX = EXTENSION_SUFFIXES[0]
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # The annotations are mypy's; the C types are in the .pxd files.
    "infer_types": True,
    "cdivision": True,
    "cpow": True,
    "auto_pickle": False,
}
COMPILER = [
    *(sys.executable, "-m", "ziglang", "cc", "-shared", "-O3", "-funroll-loops", "-fwrapv", "-s", "-w"),
    "-mcpu=baseline",  # Zig would tune to this processor, and the result would crash on an older one.
    # These let sums be vectorised. Unlike -ffast-math, they keep infinity and NaN.
    *("-fassociative-math", "-freciprocal-math", "-fno-signed-zeros", "-fno-trapping-math"),
    "-fno-math-errno",
    *(("-undefined", "dynamic_lookup") if sys.platform == "darwin" else ()),
    f"-I{HEADERS}",
]


def build_kernels() -> list[Path]:
    """Gives the files that it made, which lie beside their sources."""
    if not (HEADERS / "Python.h").exists():
        sys.exit("Foldwise needs Python's header files. Install python3-dev (on Fedora, python3-devel).")
    sys.path.insert(0, str(SOURCE))
    from foldwise import kernels

    constants = {
        name: value
        for path in kernels.CONSTANTS
        for name, value in runpy.run_path(str(path)).items()
        if name.isupper() and isinstance(value, int | float)
    }
    digest = kernels.source_digest()
    kernels.STAMP.unlink(missing_ok=True)
    for old in kernels.PACKAGE.glob(f"*/*{SUFFIX}"):
        old.unlink()  # It would hide a module that is no longer a kernel.
    C_FILES.mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(_compile, each, _translate(each, constants)) for each in kernels.kernel_sources()]
    modules = [job.result() for job in jobs]
    kernels.STAMP.write_text(digest)
    return [*modules, kernels.STAMP]


def _translate(source: Path, constants: dict[str, float]) -> Path:
    code = C_FILES / f"{source.parent.name}.{source.stem}.c"
    options = CompilationOptions(
        compiler_directives=DIRECTIVES,
        compile_time_env=constants,
        include_path=[str(SOURCE)],
        output_file=str(code),
    )
    if compile_single(str(source), options, None).num_errors:
        sys.exit(f"{source} does not compile.")
    return code


def _compile(source: Path, code: Path) -> Path:
    module = source.with_suffix(SUFFIX)
    subprocess.run([*COMPILER, code, "-o", module], check=True)
    return module


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_data["artifacts"] += [f"/{path.relative_to(ROOT)}" for path in build_kernels()]
        build_data["pure_python"], build_data["infer_tag"] = False, True


if __name__ == "__main__":
    build_kernels()
