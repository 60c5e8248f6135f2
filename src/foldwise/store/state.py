"""What an account notes from one run to the next. Unlike its settings, all of it can be worked out again."""

from typing import Any, Generic, TypeVar, cast

from foldwise.store.settings import Values

T = TypeVar("T")


class Entry(Generic[T]):
    """An attribute that is read from and written to the row of its name."""

    def __init__(self, default: T) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = name

    def __get__(self, values: Values, owner: type) -> T:
        return cast("T", values.get(self._key, self._default))

    def __set__(self, values: Values, value: T) -> None:
        values.set(self._key, value)


class State(Values):
    synced_at = Entry[float | None](None)  # When the last good sync started.
    trouble = Entry[str | None](None)  # Why the last sync or sort failed.
    obstacle = Entry[str | None](None)  # Why nothing can be moved in this mailbox.
    relearn = Entry(False)  # The sorter is to start afresh from the stored lessons.
    reread = Entry(False)  # All the mail is to be read again.
    revision = Entry(0)  # Counts changes to rules, modes, budget and folders.
    taught = Entry(0)  # Counts the times that something was learned.
    presence = Entry[dict[str, Any] | None](None)  # When the person was last active, and when away.
    imported = Entry(0)  # Filings that no guess came before, since the sorter last started afresh.
    latest_reads = Entry[list[tuple[str, float, int]]]([])  # Folder, time and id of each.
    holdback = Entry[str | None](None)  # The largest cause of little filing.
    pauses_told = Entry[list[str]]([])
    restored = Entry(False)  # It comes from a backup, and has not seen the mailbox since.
    vanished_at = Entry[float | None](None)  # Since when most of the mail has been missing.
    unavailable = Entry[dict[str, float]]({})  # Folders that refuse to be listed, and since when.
    surveyed_at = Entry(0.0)  # When the next two were worked out.
    swept = Entry[list[str]]([])  # Folders that are archives by their contents.
    successors = Entry[dict[str, str]]({})  # For a folder of a past period, the current one.
