"""Filings that hooks were told to make. Until their reports are learned, they count from memory."""

from dataclasses import dataclass
from functools import cached_property

from foldwise.app.accounts import Account
from foldwise.app.judging import Verdict, classify
from foldwise.mail.message import Message
from foldwise.sorting.features import Features, extract_features

KEPT_SECONDS = 2.0  # By then a hook has reported its delivery, or died.


@dataclass
class _Offer:
    message: Message
    verdict: Verdict
    at: float

    @cached_property
    def features(self) -> Features:
        return extract_features(self.message)


class Offers:
    """A receipt is the name of the hook's coming report. For several threads, each with another account."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, str], _Offer] = {}  # By account and receipt.

    def __contains__(self, key: tuple[str, str]) -> bool:
        return key in self._open

    def make(self, account: Account, receipt: str, message: Message, now: float) -> Verdict:
        """The limit on bursts must count the open offers. Each one's report replaces what is noted here."""
        for offer in self._of(account.name).values():
            if decision := offer.verdict.decision:
                account.model.sorter().note(offer.features, decision, offer.at, moved=True)
        verdict = classify(account, message, now)
        if verdict.filed:
            self._open[account.name, receipt] = _Offer(message, verdict, now)
        return verdict

    def verdicts(self, name: str) -> dict[str, Verdict]:
        """By the message's identity."""
        return {offer.message.identity: offer.verdict for offer in self._of(name).values()}

    def close(self, name: str, receipts: list[str] | None = None) -> None:
        """Without `receipts`, all of the account's."""
        for receipt in self._of(name) if receipts is None else receipts:
            self._open.pop((name, receipt), None)

    def expire(self, now: float) -> None:
        for key, offer in self._open.copy().items():
            if abs(now - offer.at) > KEPT_SECONDS:
                self._open.pop(key, None)

    def _of(self, name: str) -> dict[str, _Offer]:
        return {receipt: offer for (account, receipt), offer in self._open.copy().items() if account == name}
