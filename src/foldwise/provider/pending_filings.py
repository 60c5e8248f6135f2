"""Filings that hooks were told to make. Until their reports are learned, they count from memory."""

from dataclasses import dataclass
from functools import cached_property

from foldwise.app.accounts import Account
from foldwise.app.judging import Ground, Verdict, classify
from foldwise.mail.message import Message
from foldwise.sorting.features import Features, extract_features

KEPT_SECONDS = 2.0  # By then a hook has reported its delivery, or died.


@dataclass
class _Pending:
    message: Message
    verdict: Verdict
    at: float

    @cached_property
    def features(self) -> Features:
        return extract_features(self.message)


class PendingFilings:
    """A receipt is the name of the hook's coming report. For several threads, each with another account."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, str], _Pending] = {}  # By account and receipt.

    def __contains__(self, key: tuple[str, str]) -> bool:
        return key in self._open

    def decide(self, account: Account, receipt: str, message: Message, now: float) -> Verdict:
        """The limit on bursts must count the pending filings. Each one's report replaces its note."""
        for filing in self._of(account.name).values():
            if (decision := filing.verdict.decision) and filing.verdict.reason is not Ground.KIND:
                account.model.note_pending(filing.features, decision, filing.at)
        verdict = classify(account, message, now)
        if verdict.filed:
            self._open[account.name, receipt] = _Pending(message, verdict, now)
        return verdict

    def verdicts(self, name: str) -> dict[str, Verdict]:
        """By the message's identity."""
        return {filing.message.identity: filing.verdict for filing in self._of(name).values()}

    def close(self, name: str, receipts: list[str] | None = None) -> None:
        """Without `receipts`, all of the account's."""
        for receipt in self._of(name) if receipts is None else receipts:
            self._open.pop((name, receipt), None)

    def expire(self, now: float) -> None:
        for key, filing in self._open.copy().items():
            if abs(now - filing.at) > KEPT_SECONDS:
                self._open.pop(key, None)

    def _of(self, name: str) -> dict[str, _Pending]:
        return {
            receipt: filing for (account, receipt), filing in self._open.copy().items() if account == name
        }
