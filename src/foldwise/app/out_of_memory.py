"""Recognising a lack of memory, which seldom comes as a `MemoryError`."""

import errno

OUT_OF_MEMORY = "Foldwise ran out of memory. No mail was harmed; give it more, and start it again."
# The loader's words for a library that has no room, and Python's for a thread's stack.
SYMPTOMS = (
    "failed to map segment",
    "cannot map zero-fill",
    "cannot allocate memory",
    "can't start new thread",
)


def is_out_of_memory(error: BaseException | None) -> bool:
    """
    >>> is_out_of_memory(ImportError("libz.so: failed to map segment from shared object"))
    True
    >>> is_out_of_memory(ImportError("No module named 'numpy'"))
    False
    """
    if error is None:
        return False
    return (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or any(symptom in str(error).lower() for symptom in SYMPTOMS)
        or is_out_of_memory(error.__cause__ or error.__context__)
    )
