"""A sorter's stored form: named arrays in a zip file, without pickle, and then a checksum."""

import io
import json
import zipfile
from collections.abc import Sequence
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from foldwise.errors import FoldwiseError

Arrays = dict[str, NDArray[Any]]

VERSION = 2  # Raise it when tokens, signals or any stored array change meaning, and extend `upgrade`.


def pack(arrays: Arrays) -> bytes:
    file = io.BytesIO()
    # As `np.savez` does, but without the two copies that it makes of each array.
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in {"version": np.array(VERSION), **arrays}.items():
            whole = np.require(array, requirements="C")
            with archive.open(f"{name}.npy", "w") as entry:
                np.lib.format.write_array_header_1_0(entry, np.lib.format.header_data_from_array_1_0(whole))
                entry.write(whole.reshape(-1).view(np.uint8).data)
    file.write(crc32(file.getbuffer()).to_bytes(4))
    return file.getvalue()


def unpack(data: bytes) -> Arrays:
    # Compiled code trusts these numbers as positions, and the zip's own checksums miss a damaged shape.
    if len(data) <= 4 or crc32(memoryview(data)[:-4]).to_bytes(4) != data[-4:]:
        raise FoldwiseError("The stored model is damaged.")
    arrays: Arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
    version = arrays["version"]
    if not 1 <= version <= VERSION:
        raise FoldwiseError(f"The stored model has format {version}; this Foldwise reads up to {VERSION}.")
    return arrays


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
