"""Why a message is where it is."""

from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.judging import judge
from foldwise.durations import WEEK
from foldwise.errors import FoldwiseError
from foldwise.mailboxes.protocol import Role
from foldwise.sorting.decision import LEAVE
from foldwise.store.journal import Move, Outcome
from foldwise.store.messages import Mail


class Explanation(NamedTuple):
    mail: Mail
    filed: bool  # Foldwise moved it.
    why: str


def explain_matching(account: Account, text: str, now: float, limit: int) -> list[Explanation]:
    """`text` is part of a subject or a sender, or a move's number. Newest first."""
    store = account.store
    found = store.messages.search(text, limit)
    number = text.removeprefix("#")
    move = store.journal.get(int(number)) if number.isdecimal() and len(number) < 12 else None
    if move and (moved := store.messages.find(move.identity)):
        found = [moved]
    if not found and not text:
        raise FoldwiseError(f"Foldwise knows no mail in {account.name} yet.")
    if not found:
        raise FoldwiseError(f"No message in {account.name} has {text!r} in its subject or sender.")
    return [explain(account, mail, now) for mail in found]


def explain(account: Account, mail: Mail, now: float) -> Explanation:
    if mail.in_tray and not mail.gone:
        return Explanation(mail, False, _why_waiting(account, mail, now))
    if filing := account.store.journal.filing_of(mail.identity):
        if filing.outcome is Outcome.UNDONE:
            undone = f"Its move to {filing.target} was undone, and it is never moved again."
            return Explanation(mail, True, f"{undone} The reason for the move: {filing.why}")
        return Explanation(mail, True, f"Filed in {filing.target}. {filing.why}{_sequel(filing)}")
    if mail.gone:
        return Explanation(mail, False, "Foldwise did not move it, and it has since been deleted.")
    if mail.role != Role.INBOX:
        return Explanation(
            mail, False, f"Foldwise did not move it; it found it in {' and '.join(mail.folders)}."
        )
    return Explanation(mail, False, _why_waiting(account, mail, now))


def _why_waiting(account: Account, mail: Mail, now: float) -> str:
    left = "Left in the tray" if mail.in_tray else "Left in the inbox"
    if mail.pinned:
        return f"{left}, because you put it there or undid its move."
    if stored := account.store.verdicts.of(mail.id):
        return f"{left}. {stored.why}"
    verdict = judge(account, mail, account.model.features(mail), now)
    if mail.arrived < now - WEEK and not mail.in_tray:
        if verdict.filed:
            return f"{left}, because it is over a week old. `foldwise sort --backlog` offers to file it."
        return f"{left}. {verdict.why}"
    fate = f"would file it in {verdict.folder}" if verdict.filed else "would leave it"
    return f"Not sorted yet; Foldwise {fate}. {verdict.why}"


def _sequel(filing: Move) -> str:
    if filing.outcome is Outcome.CORRECTED and filing.lesson:
        where = "the inbox" if filing.lesson == (LEAVE,) else " and ".join(filing.lesson)
        return f" You then moved it to {where}, and Foldwise learned from that."
    return ""
