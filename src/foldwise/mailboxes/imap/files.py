"""The small JSON files in an IMAP account's folder."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from foldwise.errors import FoldwiseError

FORMAT = 1


def write_private(path: Path, content: dict[str, Any]) -> None:
    """Only the owner can read it, and a crash leaves either the old file or the new."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:  # A failure leaves no secret behind.
            with tempfile.NamedTemporaryFile("w", dir=scratch, delete=False) as draft:
                json.dump({"format": FORMAT, **content}, draft, indent=2)
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(path)
    except OSError as error:
        raise FoldwiseError(f"Cannot write {path}: {error.strerror}.") from error


def read_private(path: Path) -> dict[str, Any] | None:
    """None if the file is missing or damaged."""
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    except OSError as error:
        raise FoldwiseError(f"Cannot read {path}: {error.strerror}.") from error
    if not isinstance(content, dict):
        return None
    if content.pop("format", None) != FORMAT:
        raise FoldwiseError(f"{path} was written by another version of Foldwise.")
    return content
