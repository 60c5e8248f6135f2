"""A kernel through numba to an object file that needs nothing but the C library and Python."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from foldwise.sorting.native import HELPERS, Rows, clear, prefetch, scratch

OPTIONS: Any = {
    "fastmath": {"reassoc", "contract", "arcp", "afn", "nsz"},
    "error_model": "numpy",
    "forceinline": True,
}
RESULTS: dict[object, Any] = {int: types.int64, float: types.float64, None: types.void}
UNBOX: dict[object, Any] = {
    int: types.ExternalFunction("PyLong_AsLongLong", types.int64(types.voidptr)),
    bool: types.ExternalFunction("PyObject_IsTrue", types.intc(types.voidptr)),
    float: types.ExternalFunction("PyFloat_AsDouble", types.float64(types.voidptr)),
}
# Places in NumPy's PyArrayObject, in words. They are fixed: every compiled extension reads them directly.
DATA = object.__basicsize__ // 8
DIMENSIONS = DATA + 2
ITEMS = tuple.__basicsize__ // 8  # Where a tuple's items start.


def compile_kernel(function: Callable[..., Any], name: str, machine: llvm.TargetMachine) -> bytes:
    while HELPERS:
        register_jitable(**OPTIONS)(HELPERS.pop())
    scope: dict[str, Any] = {"item": _item}
    call = _call(register_jitable(**OPTIONS)(function), "arguments", scope)
    # numba compiles only calls whose arguments are written out.
    signature = RESULTS[function.__annotations__["return"]](types.voidptr)
    compiled = numba.cfunc(signature, **OPTIONS)(eval(f"lambda arguments: {call}", scope))

    module = llvm.parse_assembly(compiled.inspect_llvm())
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration:
            symbol.linkage = "internal"
    exported = module.get_function(compiled.native_name)
    exported.name, exported.linkage = name, "external"
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    builder.getModulePassManager().run(module, builder)
    if needed := [each.name for each in module.functions if each.name.startswith(("numba_", "NRT_"))]:
        raise TypeError(f"{name} allocates or may raise: it needs {needed}")
    code: bytes = machine.emit_object(module)
    return code


def _call(function: Any, arguments: str, scope: dict[str, Any]) -> str:
    """Source that calls a kernel, or makes a named tuple, from a Python tuple. Adds its names to `scope`."""
    passed = []
    for place, kind in enumerate(kind for name, kind in function.__annotations__.items() if name != "return"):
        item = f"item({arguments}, {place})"
        if hasattr(kind, "_fields"):
            passed.append(_call(kind, item, scope))
        else:
            passed.append(f"{_named(UNBOX.get(kind) or _viewer(kind.__metadata__[0]), scope)}({item})")
    return f"{_named(function, scope)}({', '.join(passed)})"


def _named(value: object, scope: dict[str, Any]) -> str:
    scope[name := f"name{len(scope)}"] = value
    return name


@register_jitable(**OPTIONS)
def _item(items: Any, place: int) -> Any:
    return _pointer(numba.carray(items, ITEMS + place + 1, np.int64)[ITEMS + place])


def _viewer(rows: Rows) -> Any:
    dtype, shape = np.dtype(rows.dtype), rows.shape

    @register_jitable(**OPTIONS)
    def view(array: Any) -> Any:
        fields = numba.carray(array, DIMENSIONS + 1, np.int64)
        length = numba.carray(_pointer(fields[DIMENSIONS]), 1, np.int64)[0]
        return numba.carray(_pointer(fields[DATA]), (length, *shape), dtype)

    return view


@intrinsic
def _pointer(typing: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))

    return types.voidptr(types.int64), emit


@intrinsic
def _stack(typing: Any, shape: Any, dtype: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = context.get_data_type(dtype.dtype)
        size = context.get_constant(types.int64, context.get_abi_sizeof(item))
        is_tuple = isinstance(shape, types.BaseTuple)
        for length in cgutils.unpack_tuple(builder, arguments[0]) if is_tuple else arguments[:1]:
            size = builder.mul(size, length)
        space = builder.alloca(cgutils.int8_t, size)
        space.align = 64
        cgutils.memset(builder, space, size, 0)
        return builder.bitcast(space, item.as_pointer())

    return types.CPointer(dtype.dtype)(shape, dtype), emit


@overload(scratch, inline="always", jit_options=OPTIONS)
def _scratch(shape: Any, dtype: Any) -> Any:
    def zeros(shape: Any, dtype: Any) -> Any:
        return numba.carray(_stack(shape, dtype), shape)

    return zeros


@overload(clear, jit_options=OPTIONS)
def _clear(array: Any) -> Any:
    def zero(array: Any) -> None:
        numba.carray(_pointer(array.ctypes.data), array.nbytes, np.uint8)[:] = 0

    return zero


@intrinsic
def _fetch(typing: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        reading, near, data = map(cgutils.int32_t, (0, 3, 1))  # As LLVM's language reference numbers them.
        operands = [builder.inttoptr(arguments[0], cgutils.voidptr_t), reading, near, data]
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), operands)
        return context.get_dummy_value()

    return types.void(types.int64), emit


@overload(prefetch, jit_options=OPTIONS)
def _prefetch(array: Any, row: Any) -> Any:
    def fetch(array: Any, row: Any) -> None:
        _fetch(np.int64(array.ctypes.data) + np.int64(row) * array.strides[0])

    return fetch
