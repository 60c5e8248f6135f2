"""The person's names for exported folders, without what the exporter wrote around them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from os.path import commonprefix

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
_NAMED_PIECE = re.compile(r"(?i)[_.-]part\d{1,3}$")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[01]\d)?")
_UNIX_TIME = re.compile(r"1\d{9,12}")
_STAMP = re.compile(r"@|\d{8}|\d\d?[-_.]\d\d?[-_.]\d\d")
_UP_TO_LAST_GAP = re.compile(r"(?s)^.*[ _.-]")
_KMAIL_PARENT = re.compile(r"(?s)^\.(.+)\.directory$")
_WRAPPERS = name_set(
    """top of personal folders, top of information store, top of outlook data file, outlook data file,
    personal folders, ipm subtree, root mailbox, local folders, oberste ebene der persönlichen ordner,
    oberste ebene des informationsspeichers, outlook datendatei, persönliche ordner, lokale ordner,
    dossiers personnels, dossiers locaux, carpetas personales, carpetas locales"""
)
_WRAPS_ALL = re.compile(r"(?i)takeout|export|backup|@|\.(?:pst|ost|olm)\b|^(?:e-?)?mail(?:s|box|boxes)?$")
_CONTENTS = ("mbox", "messages")  # A folder's own mail, in a file or directory inside it.


def export_names(paths: Collection[Levels], mboxes: Collection[Levels] = ()) -> dict[Levels, str]:
    """`paths` are those of all the directories and mboxes that hold mail, and `mboxes` the latter.

    >>> list(export_names([("Outlook Data File", "Bills", "Bills.mbox"), ("Tax_20260131-0930",)]).values())
    ['Bills', 'Tax']
    """
    days = Counter(
        found["day"]
        for level in {_bare(level) for path in paths for level in path}
        if (found := _EXPORTED_AT.search(level))
    )
    nameless = _nameless(mboxes, days)
    names = {path: _without_additions(path, days, path in nameless) for path in paths}
    for depth in (0, -1):
        plain = _without_shared_ends({levels[depth] for levels in names.values() if levels})
        names = {path: tuple(plain.get(level, level) for level in levels) for path, levels in names.items()}
    holding = set(names.values())
    names = {path: _undoubled(levels, holding) for path, levels in names.items()}
    while _share_a_wrapper(names.values()):
        names = {path: levels[1:] for path, levels in names.items()}
    holding = set(names.values())
    joined = {path: _whole(levels, holding) for path, levels in names.items()}
    layout = Layout.of(set(joined.values()))
    return {path: layout.readable(name) for path, name in joined.items()}


def _bare(filename: str) -> str:
    return CONTAINER_SUFFIX.sub("", _KMAIL_PARENT.sub(r"\1", decoded_level(filename)))


def _nameless(mboxes: Collection[Levels], days: Counter[str]) -> set[Levels]:
    """Mboxes that hold their directory's own mail: all are only numbered there, or named alike everywhere."""
    stems: dict[Levels, set[str]] = defaultdict(set)
    for path in filter(None, mboxes):
        name = _without_export_time(_bare(path[-1]), days)
        numbered = name.isdigit() and not _YEAR.fullmatch(name)
        stems[path[:-1]].add("" if numbered else _PIECE_NUMBER.sub("", name))
    # Beside an mbox of its own name, a directory holds that folder's subfolders.
    parents = {tuple(map(_bare, path)) for path in mboxes}
    loose = {
        path
        for path in mboxes
        if len(path) > 1
        and not path[-2].endswith((".sbd", ".directory"))
        and tuple(map(_bare, path[:-1])) not in parents
    }
    stem, *others = set[str]().union(*stems.values()) or {""}
    telling = _YEAR.search(stem) or bare_words(stem) in ROLE_NAMES
    if not others and not telling and len({path[:-1] for path in loose if not _YEAR.fullmatch(path[-2])}) > 1:
        return set(mboxes)
    return {path for path in loose if stems[path[:-1]] == {""}}


def _without_shared_ends(names: Collection[str]) -> dict[str, str]:
    """What all start or end with is the exporter's if it is an address or a date, or hides the inbox.

    >>> _without_shared_ends(["ann_Inbox", "ann_Tax"]), _without_shared_ends(["Car 2025", "Tax 2025"])
    ({'ann_Inbox': 'Inbox', 'ann_Tax': 'Tax'}, {})
    """
    # An export takes a while, so its times differ.
    shapes = [_UNIX_TIME.sub(lambda time: "0" * len(time[0]), name) for name in names]
    prefix, suffix = _shared_start(shapes), _shared_start([shape[::-1] for shape in shapes])[::-1]
    plain = {name: name[len(prefix) : len(name) - len(suffix)] for name in names}
    if len(set(plain.values()) - {""}) < max(2, len(names)):
        return {}
    roles = {ROLE_NAMES.get(bare_words(name)) for name in plain.values()}
    return plain if Role.INBOX in roles or _STAMP.search(f"{prefix} {suffix}") else {}


def _shared_start(names: list[str]) -> str:
    """In whole words."""
    return "".join(_UP_TO_LAST_GAP.findall(commonprefix(names)))  # noqa: RUF071 (these are no paths)


def _without_additions(path: Levels, days: Counter[str], nameless: bool) -> Levels:
    levels = [_without_export_time(_bare(level), days) for level in path]
    if nameless or (levels and levels[-1] in _CONTENTS):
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


def _whole(levels: Levels, holding: set[Levels]) -> str:
    """Tax_part2 is a piece of Tax, and Inbox_1 of an Inbox beside it. Tax_1 may be the person's own."""
    name = _NAMED_PIECE.sub("", "/".join(levels)) or "INBOX"
    base = _PIECE_NUMBER.sub("", name)
    return base if (base,) in holding and ROLE_NAMES.get(bare_words(base)) is Role.INBOX else name


def _share_a_wrapper(names: Collection[Levels]) -> bool:
    if not names or any(len(levels) < 2 for levels in names) or len({levels[0] for levels in names}) > 1:
        return False
    top = next(iter(names))[0]
    below = {ROLE_NAMES.get(bare_words(level)) for levels in names for level in levels[1:]}
    return bare_words(top) not in ROLE_NAMES and bool(
        _WRAPS_ALL.search(top) or below & {Role.INBOX, Role.SENT}
    )
