"""Machine code from the cache into this process."""

import ctypes
import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from foldwise.sorting.native import PACKAGE, SOURCE_DIGEST

C_TYPES: dict[object, Any] = {int: ctypes.c_int64, float: ctypes.c_double, None: None}

_lock = threading.Lock()  # LLVM's engine is for one thread at a time.


def load(function: Callable[..., Any]) -> Callable[[tuple[object, ...]], Any]:
    """The result takes its arguments as one tuple: ctypes is slow to convert them one by one."""
    name = f"{function.__module__}.{function.__name__}"
    with _lock:
        engine, machine, recipe = _engine()
        engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(function, name, machine, recipe)))
        engine.finalize_object()
        address = engine.get_function_address(name)
    return ctypes.PYFUNCTYPE(C_TYPES[function.__annotations__["return"]], ctypes.py_object)(address)


@cache
def _engine() -> tuple[llvm.ExecutionEngine, llvm.TargetMachine, bytes]:
    """With a line that names all that the machine code depends on."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_default_triple().create_target_machine(cpu, features, opt=3, jit=True)
    python = sys.implementation.cache_tag, object.__basicsize__
    recipe = f"{SOURCE_DIGEST} {cpu} {features} {llvmlite.__version__} {python}".encode()
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine), machine, recipe


def _object_code(
    function: Callable[..., Any], name: str, machine: llvm.TargetMachine, recipe: bytes
) -> bytes:
    def seal(code: bytes) -> bytes:  # Stale or damaged code must never run.
        return hashlib.sha256(recipe + code).digest()

    for folder in _cache_folders():
        with suppress(OSError):
            stored = (folder / f"{name}.o").read_bytes()
            if stored[:32] == seal(stored[32:]):
                return stored[32:]

    _explain_the_wait()
    from foldwise.sorting.native.compiling import compile_kernel

    code = compile_kernel(function, name, machine)
    for folder in _cache_folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            draft = folder / f"{name}.{os.getpid()}"
            draft.write_bytes(seal(code) + code)
            draft.replace(folder / f"{name}.o")
            break
    return code


@cache
def _explain_the_wait() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("Compiling the sorter for this machine: about 15 seconds, this once.", file=sys.stderr)


def _cache_folders() -> Iterator[Path]:
    yield PACKAGE / "__pycache__"
    from platformdirs import user_cache_path

    yield user_cache_path("foldwise")  # For an installation that this user cannot write to.
