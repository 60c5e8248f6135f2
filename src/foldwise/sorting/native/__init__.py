"""Python functions as machine code, without numba's start-up.

Importing numba and opening its cache takes half a second and 130 MB, as long as a whole `classify` may.
So numba compiles each kernel once (`compiling`), and later runs only load the result (`loading`).
"""

from collections.abc import Callable
from functools import update_wrapper
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, SupportsIndex, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

HELPERS: list[Callable[..., Any]] = []
PACKAGE = Path(__file__).parent.parent
SOURCES = [*PACKAGE.glob("*.py"), *PACKAGE.glob("native/*.py"), PACKAGE.parent / "durations.py"]
# Read now: were it read at a kernel's first call, an upgrade in between would pass old code off as new.
SOURCE_DIGEST = sha256(b"".join(map(Path.read_bytes, sorted(SOURCES)))).hexdigest()


class Rows(NamedTuple):
    """In `Annotated`, the layout of a kernel's C-contiguous array: any number of rows of this type and shape.

    Only a kernel's first call checks it, and nothing checks an index.
    """

    dtype: DTypeLike
    shape: tuple[int, ...] = ()


def kernel(function: Function) -> Function:
    """Compiled on first use. Takes numbers, annotated arrays and named tuples of arrays, all by position.

    Gives a number or None.
    """
    compiled = None

    def call(*arguments: object) -> object:
        nonlocal compiled
        if compiled is None:
            from foldwise.sorting.native.loading import load

            _check_layouts(function, arguments)
            compiled = load(function)
        return compiled(arguments)

    return cast(Function, update_wrapper(call, function))


def _check_layouts(function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    kinds = {name: kind for name, kind in function.__annotations__.items() if name != "return"}
    for (name, kind), value in zip(kinds.items(), arguments, strict=True):
        if isinstance(value, tuple):
            _check_layouts(kind, value)
        for rows in getattr(kind, "__metadata__", ()):
            if (value.dtype, value.shape[1:]) != rows or not value.flags.c_contiguous:
                raise TypeError(f"{name} of {function.__name__} is not laid out as {rows}")


def helper(function: Function) -> Function:
    """May be called from kernels. Like them, it cannot raise, and allocates only by `scratch`."""
    HELPERS.append(function)
    return function


def scratch(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """A few zeros on the stack: they last until the calling function returns."""
    return np.zeros(shape, dtype)


def clear(array: NDArray[Any]) -> None:
    array[:] = np.zeros((), array.dtype)


def prefetch(array: NDArray[Any], row: SupportsIndex) -> None:
    """Has the processor start to load a row, so that many cache misses overlap. Any row number is safe."""
