"""Foldwise learns how a person files mail, files what is safe, and says what is coming."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foldwise.api import (
        account_outlook,
        classify,
        classify_kind,
        extract_features,
        parse_message,
        sort_inbox,
        teach,
        undo,
    )
    from foldwise.app.accounts import create_account, open_account
    from foldwise.app.folders import set_mode
    from foldwise.app.rules import add_rule
    from foldwise.errors import FoldwiseError
    from foldwise.forecasting.forecaster import Forecaster
    from foldwise.sorting.decision import LEAVE
    from foldwise.sorting.sorter import Sorter

# Each name is loaded on first use, so that no command pays for them all.
_HOMES = {
    "api": "account_outlook classify classify_kind extract_features parse_message sort_inbox teach undo",
    "app.accounts": "create_account open_account",
    "app.folders": "set_mode",
    "app.rules": "add_rule",
    "errors": "FoldwiseError",
    "forecasting.forecaster": "Forecaster",
    "sorting.decision": "LEAVE",
    "sorting.sorter": "Sorter",
}
__all__ = [
    "LEAVE", "FoldwiseError", "Forecaster", "Sorter", "account_outlook", "add_rule", "classify",
    "classify_kind", "create_account", "extract_features", "open_account", "parse_message", "set_mode",
    "sort_inbox", "teach", "undo",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("foldwise")
    for module, names in _HOMES.items():
        if name in names.split():
            globals()[name] = getattr(import_module(f"foldwise.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'foldwise' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
