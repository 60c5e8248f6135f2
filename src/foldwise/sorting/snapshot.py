"""A sorter's stored form: named arrays as the fields of one NumPy record, and then a checksum.

An archive with a file for each array would take longer to open than the model takes to load.
"""

import io
import json
from collections.abc import Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from foldwise.errors import FoldwiseError

Arrays = dict[str, NDArray[Any]]

VERSION = 2  # Raise it when tokens, signals or any stored array change meaning, and extend `upgrade`.


def pack(arrays: Arrays) -> bytes:
    arrays, file = {"version": np.array(VERSION), **arrays}, io.BytesIO()
    record = np.dtype([(name, array.dtype, array.shape) for name, array in arrays.items()])
    # As `np.save` does, but with no copy of the whole.
    npy.write_array_header_1_0(file, {"descr": record.descr, "fortran_order": False, "shape": ()})
    for array in arrays.values():
        file.write(np.ravel(array).view(np.uint8).data)
    file.write(crc32(file.getbuffer()).to_bytes(4))
    return file.getvalue()


def unpack(data: bytes) -> Arrays:
    # Compiled code trusts these numbers as positions.
    if len(data) <= 4 or crc32(memoryview(data)[:-4]).to_bytes(4) != data[-4:]:
        raise FoldwiseError("The stored model is damaged.")
    file = io.BytesIO(data)
    if not data.startswith(npy.MAGIC_PREFIX):  # Format 1 is an archive.
        return dict(np.load(file, allow_pickle=False))
    npy.read_magic(file)
    *_, fields = npy.read_array_header_1_0(file)
    record = np.frombuffer(data, fields, 1, file.tell()).reshape(())
    if (version := record["version"]) > VERSION:
        raise FoldwiseError(f"The stored model has format {version}; this Foldwise reads up to {VERSION}.")
    return {name: record[name].copy() for name in fields.names or ()}


def pack_json(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpack_json(packed: NDArray[np.uint8]) -> Any:
    return json.loads(packed.tobytes())


def pack_blobs(name: str, blobs: Sequence[tuple[int, bytes]]) -> Arrays:
    return {
        name: np.array([(key, len(blob)) for key, blob in blobs], np.int64),
        f"{name}_bytes": np.frombuffer(b"".join(blob for _, blob in blobs), np.uint8),
    }


def unpack_blobs(name: str, arrays: Arrays) -> list[tuple[int, bytes]]:
    joined = io.BytesIO(arrays[f"{name}_bytes"].tobytes())
    return [(key, joined.read(size)) for key, size in arrays[name].tolist()]


def nested(name: str, arrays: Arrays) -> Arrays:
    return {f"{name}.{inner}": array for inner, array in arrays.items()}


def unnested(name: str, arrays: Arrays) -> Arrays:
    return {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{name}.")}
