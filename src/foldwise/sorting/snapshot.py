"""A sorter's stored form: named arrays in a zip file, without pickle, and then a checksum."""

import io
import json
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from foldwise.errors import FoldwiseError

Arrays = dict[str, NDArray[Any]]

VERSION = 1  # Raise it when tokens, signals or any stored array change meaning.


def pack(arrays: Arrays) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, version=VERSION, **arrays)
    file.write(crc32(file.getbuffer()).to_bytes(4))
    return file.getvalue()


def unpack(data: bytes) -> Arrays:
    # Compiled code trusts these numbers as positions, and the zip's own checksums miss a damaged shape.
    if len(data) <= 4 or crc32(memoryview(data)[:-4]).to_bytes(4) != data[-4:]:
        raise FoldwiseError("The stored model is damaged.")
    arrays: Arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
    version = arrays["version"]
    if version != VERSION:
        raise FoldwiseError(f"The stored model has format {version}; this Foldwise reads format {VERSION}.")
    return arrays


def pack_names(names: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(names).encode(), np.uint8)


def unpack_names(packed: NDArray[np.uint8]) -> list[str]:
    names: list[str] = json.loads(packed.tobytes())
    return names
