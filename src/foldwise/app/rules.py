"""The person's overrides. They win over the learner."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.folders import find_folder
from foldwise.app.rule_patterns import list_name, patterns_in, plain, plain_address
from foldwise.app.wording import counted
from foldwise.errors import FoldwiseError
from foldwise.mail.relays import relayed_sender
from foldwise.mailboxes.protocol import Role
from foldwise.sorting.decision import LEAVE
from foldwise.store.headings import Heading, known_headings
from foldwise.store.messages import Mail
from foldwise.store.profile import Field, Mode, Rule

_HOLDING_MODES = {
    Mode.OFF: "is switched off",
    Mode.SUGGEST: "is set to suggest only",
    Mode.TRAY: "is your tray",
}


class Added(NamedTuple):
    rule: Rule
    matches: int  # Of the known mail.
    notes: list[str]  # Sentences for the person: what the rule does, and all that might surprise them.


def add_rules(account: Account, field: Field, typed: str, folder: str) -> list[Added]:
    """A rule for each address or list in `typed`, replacing any for the same mail. `folder` may be LEAVE."""
    if field not in list(Field):
        raise FoldwiseError(f"A rule looks at one of {', '.join(Field)}, and not at {field!r}.")
    if not isinstance(typed, str) or not isinstance(folder, str):
        raise FoldwiseError("A rule's pattern and folder must be text.")
    field = Field(field)
    if folder != LEAVE and account.profile.location:
        folder = find_folder(account, folder)
    new = [Rule(field, pattern, folder) for pattern in patterns_in(field, typed)]
    with account.store.db.transaction():
        profile = account.profile
        rules = {rule[:2]: rule for stored in profile.rules for rule in _as_meant(stored)}
        replaced = [rules.pop(rule[:2], None) for rule in new]
        account.store.set_profile(profile._replace(rules=(*rules.values(), *new)))
    known = known_headings(account.store.db)
    return [_added(account, rule, old, known) for rule, old in zip(new, replaced, strict=True)]


def add_rule(account: Account, field: Field, pattern: str, folder: str) -> Rule:
    """`add_rules`, giving only the last rule."""
    return add_rules(account, field, pattern, folder)[-1].rule


def drop_rule(account: Account, number: int) -> Rule:
    """Rules are numbered from 1."""
    with account.store.db.transaction():
        profile = account.profile
        if not 1 <= number <= len(profile.rules):
            raise FoldwiseError(f"{account.name} has no rule {number}. `foldwise rules` lists the rules.")
        rules = list(profile.rules)
        dropped = rules.pop(number - 1)
        account.store.set_profile(profile._replace(rules=tuple(rules)))
    return dropped


def rule_for(rules: Iterable[Rule], mail: Mail | Heading) -> Rule | None:
    """A rule to leave mail wins; then subject, list, address and domain; then the longer pattern."""

    def rank(rule: Rule) -> tuple[bool, int, bool, int]:
        return (
            rule.folder != LEAVE,
            list(Field).index(rule.field),
            "@" not in rule.pattern,
            -len(rule.pattern),
        )

    matching = (rule for stored in rules for rule in _as_meant(stored) if _matches(rule, mail))
    return min(matching, key=rank, default=None)


def describe_rule(rule: Rule) -> str:
    """
    >>> describe_rule(Rule(Field.SENDER, "bank.example", LEAVE))
    'mail from bank.example stays in the inbox'
    """
    which = {
        Field.SENDER: f"from {rule.pattern}",
        Field.LIST: f"from the list {rule.pattern}",
        Field.SUBJECT: f'with "{rule.pattern}" in its subject',
    }[rule.field]
    return f"mail {which} {'stays in the inbox' if rule.folder == LEAVE else f'goes to {rule.folder}'}"


def rule_trouble(account: Account, rule: Rule) -> str | None:
    """Why the rule does nothing, if so."""
    try:
        patterns_in(rule.field, rule.pattern)
    except FoldwiseError as error:
        return str(error)
    profile = account.profile
    if rule.folder == LEAVE:
        return None
    if profile.location and account.store.folders.role_of(rule.folder) != Role.OWN:
        return f"{rule.folder} is gone, or is not one of your own folders, so this mail stays in the inbox."
    if state := _HOLDING_MODES.get(profile.mode_of(rule.folder)):
        return f"{rule.folder} {state}, so this mail stays in the inbox."
    return None


def _added(account: Account, rule: Rule, replaced: Rule | None, known: list[Heading]) -> Added:
    rules, matching = account.profile.rules, [heading for heading in known if _matches(rule, heading)]
    notes = [f"From now on, {describe_rule(rule)}."]
    if matching:
        notes.append(f"It matches {counted(len(matching), 'known message')}.")
    else:
        notes.append("It matches no known mail, so check how it is spelt.")
    winners = [rule_for(rules, heading) or rule for heading in matching]
    if others := [winner for winner in winners if winner.folder != rule.folder]:
        notes.append(f"For {len(others):,} of them another rule wins: {describe_rule(others[0])}.")
    if replaced and replaced != rule:
        notes.append(f"It replaces the rule that {describe_rule(replaced)}.")
    if trouble := rule_trouble(account, rule):
        notes.append(trouble)
    return Added(rule, len(matching), notes)


@lru_cache(maxsize=1024)
def _as_meant(rule: Rule) -> tuple[Rule, ...]:
    """The first release stored patterns much as they were typed."""
    try:
        return tuple(rule._replace(pattern=pattern) for pattern in patterns_in(rule.field, rule.pattern))
    except FoldwiseError:
        return (rule,)


def _matches(rule: Rule, mail: Mail | Heading) -> bool:
    match rule.field:
        case Field.SUBJECT:
            return rule.pattern in plain(mail.subject)
        case Field.LIST:
            return rule.pattern == list_name(mail.list_id)
        case Field.SENDER:
            # Anyone can claim to relay for a bank, so that claim may keep mail but never file it.
            behind = relayed_sender(mail.sender, mail.sender_name) if rule.folder == LEAVE else ""
            return _is_from(rule.pattern, mail.sender) or _is_from(rule.pattern, behind)


def _is_from(pattern: str, sender: str) -> bool:
    address = plain_address(sender)
    return address == pattern if "@" in pattern else address.endswith((f"@{pattern}", f".{pattern}"))
