"""A failure in words that may go into a log."""

import traceback
from pathlib import Path

from foldwise.app.out_of_memory import OUT_OF_MEMORY, is_out_of_memory
from foldwise.errors import FoldwiseError


def describe_failure(error: Exception) -> str:
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    if isinstance(error, FoldwiseError):
        return str(error)
    # A bug's own text may quote mail, so only its kind and place are given.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"Foldwise failed with {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}."
