"""What should happen to one message: the person's rules, the sorter, its kind, and what holds it."""

from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.forgery import seems_forged
from foldwise.app.rules import describe_rule, rule_for
from foldwise.app.tidy.filing import folder_by_kind
from foldwise.app.wording import percent
from foldwise.mail.message import Message
from foldwise.mail.own_mail import is_digest
from foldwise.mailboxes.imap.location import is_imap
from foldwise.mailboxes.protocol import Role
from foldwise.mailboxes.roles import role_of
from foldwise.sorting.decision import LEAVE, Candidate, Decision, Reason
from foldwise.store.journal import Move, Mover
from foldwise.store.messages import Mail
from foldwise.store.profile import Mode, Profile

if TYPE_CHECKING:
    from foldwise.sorting.features import Features
    from foldwise.sorting.sorter import Sorter


class Ground(StrEnum):
    """Reasons that are not the sorter's."""

    RULE = "rule"
    FLAGGED = "flagged"
    AFTER_READ = "after-read"
    SUGGEST = "suggest"
    OFF = "off"
    NO_FOLDER = "no-folder"
    OBSTACLE = "obstacle"
    TWIN = "twin"
    REFUSED = "refused"
    DIGEST = "digest"
    URGENT = "urgent"
    FORGED = "forged"
    KIND = "kind"


_MOVERS: dict[str, Mover] = {Ground.RULE: Mover.RULE, Ground.KIND: Mover.KIND}


class Verdict(NamedTuple):
    folder: str  # Where to move it, or LEAVE.
    reason: Reason | Ground
    why: str
    guess: str = LEAVE  # The likeliest outcome, whether or not the message is moved.
    decision: Decision | None = None  # None where the sorter was not asked.
    kind: str = ""  # Of the message.
    urgent: bool = False
    kind_confidence: float | None = None  # Where the kind, and not the sorter, chose the guess.

    @property
    def filed(self) -> bool:
        return self.folder != LEAVE

    @property
    def confidence(self) -> float:
        return self.kind_confidence or (self.decision.confidence if self.decision else 1.0)

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self.decision.candidates if self.decision else ()

    def as_json(self) -> dict[str, Any]:
        return {
            "filed": self.filed,
            "folder": self.folder,
            "guess": self.guess,
            "confidence": self.confidence,
            "reason": self.reason,
            "why": self.why,
            "candidates": [candidate._asdict() for candidate in self.candidates],
            "kind": self.kind or None,
            "urgent": self.urgent,
        }

    def as_move(self, mail: Mail, source: str, now: float, batch: int = 0) -> Move:
        mover = _MOVERS.get(self.reason, Mover.SORTER)
        return Move(mail.identity, now, source, self.folder, mover, self.why, self.confidence, batch)

    def held(self, ground: Ground, why: str) -> "Verdict":
        return self._replace(folder=LEAVE, reason=ground, why=why)


def judge(
    account: Account, mail: Mail, features: "Features", now: float, sorter: "Sorter | None" = None
) -> Verdict:
    """Changes nothing."""
    profile = account.profile
    if rule := rule_for(profile.rules, mail):
        verdict = Verdict(rule.folder, Ground.RULE, f"Your rule: {describe_rule(rule)}.", rule.folder)
    else:
        sorter = sorter or account.model.sorter()
        budget = profile.tray_budget if mail.in_tray else None
        decision = sorter.decide(features, now, wanted=mail.in_tray, budget=budget)
        folder = decision.guess if decision.filed else LEAVE
        why = sorter.explain(features, decision)
        if budget:
            why = f"It was in your tray, whose moves together may be {percent(budget, 3)} wrong. {why}"
        verdict = Verdict(folder, decision.reason, why, decision.guess, decision)
        if not decision.filed and (by_kind := folder_by_kind(account, mail)):
            folder, why = by_kind
            verdict = Verdict(
                folder, Ground.KIND, why, folder, decision, kind_confidence=mail.kind_confidence
            )
    if verdict.decision and Mode.OFF in profile.modes.values():
        wanted = tuple(each for each in verdict.candidates if profile.mode_of(each.folder) is not Mode.OFF)
        verdict = verdict._replace(decision=verdict.decision._replace(candidates=wanted))
    verdict = verdict._replace(kind=mail.kind, urgent=mail.urgent)
    return _restrain(account, profile, mail, verdict) if verdict.filed else verdict


def _restrain(account: Account, profile: Profile, mail: Mail, verdict: Verdict) -> Verdict:
    held = hold(account, profile, mail, verdict.folder, by_rule=verdict.reason is Ground.RULE)
    if profile.location and not _is_destination(account, profile, verdict.folder):
        held = Ground.NO_FOLDER, "that folder no longer exists"
    if not held:
        return verdict
    ground, because = held
    if ground is Ground.FORGED:
        return verdict.held(ground, f"It looks like mail for {verdict.folder}, but {because}.")
    return verdict.held(ground, f"It belongs in {verdict.folder}, but {because}. {verdict.why}")


def _is_destination(account: Account, profile: Profile, folder: str) -> bool:
    if account.store.folders.role_of(folder) != Role.OWN or role_of(folder) is not Role.OWN:
        return False
    # A pipe may run on what an earlier version stored, before a sync has looked at the folders again.
    if account.store.state.reread and not is_imap(profile.location):
        return not any(
            each.name == folder and each.role is not Role.OWN for each in account.mailbox.folders()
        )
    return True


def classify(account: Account, message: Message, now: float) -> Verdict:
    """The message counts as newly delivered: unread and unflagged."""
    from foldwise.kinds.classifier import classify_kind
    from foldwise.sorting.features import extract_features

    if is_digest(message):
        return Verdict(LEAVE, Ground.DIGEST, "Foldwise's own digest stays in the inbox.")
    return judge(account, Mail.of(message, classify_kind(message)), extract_features(message), now)


def hold(
    account: Account, profile: Profile, mail: Mail, folder: str, *, by_rule: bool = False
) -> tuple[Ground, str] | None:
    """What keeps mail from its folder, if anything does, as a ground and the end of a sentence."""
    mode = profile.mode_of(folder)
    if mode is Mode.OFF:
        return Ground.OFF, "that folder is switched off"
    if mode is Mode.TRAY:
        return Ground.OFF, "that folder is your tray"
    if mode is Mode.SUGGEST:
        return Ground.SUGGEST, "that folder is set to suggest only"
    if seems_forged(account.store, mail, folder):
        return (
            Ground.FORGED,
            "it may be forged: your server says that it failed DMARC, which mail from there used to pass",
        )
    if mail.in_tray:  # The person has dealt with it.
        return None
    if mail.flagged:
        return Ground.FLAGGED, "flagged mail stays"
    if mail.urgent and not mail.read and not by_rule:
        return Ground.URGENT, "it looks urgent, so it waits until you have read it"
    if mode is Mode.AFTER_READ and not mail.read:
        return Ground.AFTER_READ, "that folder's mail waits until you have read it"
    return None
