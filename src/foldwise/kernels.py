"""Which modules are kernels, and whether their machine code was built from the source as it now stands."""

from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from zlib import crc32

from foldwise.errors import FoldwiseError
from foldwise.extras import install_line

PACKAGE = Path(__file__).parent
CONSTANTS = [PACKAGE / "durations.py", PACKAGE / "sorting" / "constants.py"]
STAMP = PACKAGE / f"kernels{EXTENSION_SUFFIXES[0]}.stamp"  # One for each version of Python.


def kernel_sources() -> list[Path]:
    """A kernel is a module with a `.pxd` file, which gives its C types."""
    return sorted(types.with_suffix(".py") for types in PACKAGE.glob("*/*.pxd"))


def source_digest() -> str:
    sources = [*CONSTANTS, *kernel_sources(), *sorted(PACKAGE.glob("*/*.pxd"))]
    return f"{crc32(b''.join(map(Path.read_bytes, sources))):08x}"


def refuse_stale_kernels() -> None:
    """Python prefers a compiled module to its source, however old it is."""
    if not STAMP.exists() or STAMP.read_text() != source_digest():
        raise FoldwiseError(f"Foldwise's source has changed since it was compiled. Run:\n  {install_line()}")
