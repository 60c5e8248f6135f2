"""The person's names for exported folders, without what the exporter wrote around them."""

import re
from collections import Counter
from collections.abc import Collection

from foldwise.mailboxes.folder_words import ROLE_NAMES, bare_words, name_set
from foldwise.mailboxes.layout import Layout, decoded_level
from foldwise.mailboxes.protocol import Role

Levels = tuple[str, ...]

CONTAINER_SUFFIX = re.compile(r"(?i)(?:\.partial)?\.(?:mbox|mbx|mbs|sbd)$")
_EXPORTED_AT = re.compile(
    r"[ _(-]*(?<!\d)(?P<day>20\d\d[-_.]?[01]\d[-_.]?[0-3]\d)"
    r"(?P<time>[ _T-]*[0-2]\d[-_.:h]?[0-5]\d(?:[-_.:]?[0-5]\d)?Z?(?:-\d{3})?)?\)?$"
)
_PIECE_NUMBER = re.compile(r"[ _.-]*(?:part)?\(?(?<!\d)\d{1,3}\)?$")
_WRAPPERS = name_set(
    """top of personal folders, top of information store, top of outlook data file, outlook data file,
    personal folders, ipm subtree, root mailbox, local folders, oberste ebene der persönlichen ordner,
    oberste ebene des informationsspeichers, outlook datendatei, persönliche ordner, lokale ordner,
    dossiers personnels, dossiers locaux, carpetas personales, carpetas locales"""
)
_WRAPS_ALL = re.compile(r"(?i)takeout|export|backup|@|\.(?:pst|ost|olm)\b|^(?:e-?)?mail(?:s|box|boxes)?$")
_CONTENTS = ("mbox", "messages")  # A folder's own mail, in a file or directory inside it.


def export_names(paths: Collection[Levels]) -> dict[Levels, str]:
    """`paths` are those of all the directories and mboxes that hold mail.

    >>> list(export_names([("Outlook Data File", "Bills", "Bills.mbox"), ("Tax_20260131-0930",)]).values())
    ['Bills', 'Tax']
    """
    days = Counter(
        found["day"]
        for level in {_bare(level) for path in paths for level in path}
        if (found := _EXPORTED_AT.search(level))
    )
    names = {path: _without_additions(path, days) for path in paths}
    holding = set(names.values())
    names = {path: _undoubled(levels, holding) for path, levels in names.items()}
    while _share_a_wrapper(names.values()):
        names = {path: levels[1:] for path, levels in names.items()}
    joined = {path: "/".join(levels) or "INBOX" for path, levels in names.items()}
    layout = Layout.of(set(joined.values()))
    return {path: layout.readable(name) for path, name in joined.items()}


def _bare(filename: str) -> str:
    return CONTAINER_SUFFIX.sub("", decoded_level(filename))


def _without_additions(path: Levels, days: Counter[str]) -> Levels:
    levels = [_without_export_time(_bare(level), days) for level in path]
    if levels and levels[-1] in _CONTENTS:
        levels.pop()
    return tuple(level for level in levels if level and bare_words(level) not in _WRAPPERS)


def _without_export_time(level: str, days: Counter[str]) -> str:
    """A day that only one folder bears may be the person's own, as in "Wedding 2024-05-01"."""
    if found := _EXPORTED_AT.search(level):
        name = level[: found.start()]
        if found["time"] or days[found["day"]] > 1 or bare_words(name) in ROLE_NAMES:
            return name
    return level


def _undoubled(levels: Levels, holding: set[Levels]) -> Levels:
    """Bills/Bills and Bills/Bills_2 are Bills, unless that has mail of its own."""
    if len(levels) > 1 and levels[:-1] not in holding:
        parent, last = levels[-2].casefold(), levels[-1].casefold()
        if parent in (last, _PIECE_NUMBER.sub("", last)):
            return levels[:-1]
    return levels


def _share_a_wrapper(names: Collection[Levels]) -> bool:
    if not names or any(len(levels) < 2 for levels in names) or len({levels[0] for levels in names}) > 1:
        return False
    top = next(iter(names))[0]
    below = {ROLE_NAMES.get(bare_words(level)) for levels in names for level in levels[1:]}
    return bare_words(top) not in ROLE_NAMES and bool(
        _WRAPS_ALL.search(top) or below & {Role.INBOX, Role.SENT}
    )
