"""What a sorter refuses, with the reason."""

import numpy as np

from foldwise.errors import FoldwiseError
from foldwise.sorting.ranker import SHAPE, Weights

LARGEST_BUDGET = 0.5


def checked_budget(budget: float) -> float:
    if not (isinstance(budget, int | float | np.floating) and 0 < budget <= LARGEST_BUDGET):
        raise FoldwiseError(f"A budget is a share above 0, up to {LARGEST_BUDGET}, not {budget!r}.")
    return float(budget)


def check_ranker(ranker: Weights) -> None:
    is_laid_out = isinstance(ranker, np.ndarray) and ranker.dtype == np.float32 and ranker.shape == SHAPE
    if not (is_laid_out and np.isfinite(ranker).all()):
        raise FoldwiseError(f"A ranker is an array of finite float32 numbers, of shape {SHAPE}.")


def check_folders(folders: tuple[str, ...]) -> None:
    if not (
        isinstance(folders, (tuple, list)) and folders and all(isinstance(name, str) for name in folders)
    ):
        raise FoldwiseError(f'Folders are a tuple of names, such as ("Bills",), not {folders!r}.')
