"""Forgetting: what deleted mail said, after 30 days; and the oldest mail, once an account is full."""

from collections import Counter

from foldwise.app.accounts import Account
from foldwise.durations import DAY, HOUR, WEEK
from foldwise.progress import Report, quiet
from foldwise.store.retention import Retention, Texts

ERASED_AFTER = 30 * DAY
KEPT = 30_000  # Messages. With more, learning afresh takes `watch` past 150 MB.
# Forgetting means learning afresh, so it is done in batches: erasing takes in the next week's mail too,
BATCH = WEEK
SLACK = 0.05  # and an account grows by this share before it is cut back.
KEPT_OF_SERIES = 12

# In the account's state.
FIRST_SIZE, CUT_AT = "retention.first_size", "retention.cut_at"
SWEEP_AT = "retention.sweep_at"  # Set while the model and the files may still hold what the tables forgot.


def forget_old_mail(account: Account, now: float, report: Report = quiet) -> None:
    """Call it after each sync, outside any transaction. If it is cut off, a later call finishes the work."""
    with account.lock():
        store = account.store
        retention = Retention(store.db)
        retention.drop_copies(now - ERASED_AFTER)
        if not account.profile.location:  # A mail server does not report that it has emptied Trash or Junk.
            retention.date_discarded(now)
        if retention.deleted_before(now - ERASED_AFTER):
            with store.db.transaction():
                _erase(account, retention.deleted_before(now - ERASED_AFTER + BATCH))
                store.state.set(SWEEP_AT, now)
        _cut_back(account, now)
        if (sweep_at := store.state.get(SWEEP_AT)) is not None and sweep_at <= now:
            _sweep(account, now, report)


def _cut_back(account: Account, now: float) -> None:
    """To `KEPT` messages, or as many as the account was added with."""
    store, count = account.store, account.store.messages.count()
    if store.state.get(FIRST_SIZE) is None:
        store.state.set(FIRST_SIZE, min(count, account.profile.history))
    keep = max(KEPT, store.state.get(FIRST_SIZE))
    if count <= keep * (1 + SLACK) or now < store.state.get(CUT_AT, 0) + BATCH:
        return
    with store.db.transaction():
        store.state.set(CUT_AT, now)
        retention = Retention(store.db)
        if surplus := retention.surplus(keep, now, _awaited(account, now)):
            retention.drop(surplus)
            store.state.set(SWEEP_AT, now)


def _erase(account: Account, deleted: list[Texts]) -> None:
    from foldwise.outlook.outlines import erase
    from foldwise.sorting.blurring import blur
    from foldwise.sorting.features import Features

    def erased(texts: Texts) -> Texts:
        subject, outline = erase(texts.subject)
        return texts._replace(subject=subject, outline=" ".join(outline)) if texts.outline is None else texts

    retention = Retention(account.store.db)
    neighbours = {texts.id: erased(texts) for texts in retention.sent_by({each.sender for each in deleted})}
    alike = Counter((texts.sender, texts.outline) for texts in neighbours.values())
    blurred = {
        texts.id: blur(
            Features.unpack(account.store.features.of(texts.id)),
            f"{texts.subject} {texts.references}",
            in_series=alike[texts.sender, neighbours[texts.id].outline or None] > 1,
        ).pack()
        for texts in deleted
    }
    retention.erase((neighbours[texts.id] for texts in deleted), blurred)


def _awaited(account: Account, now: float) -> set[float]:
    """When the mail arrived that shows a rhythm, gives a series its code, or names a silenced one."""
    from foldwise.app.outlook.account import account_outlook

    outlook = account_outlook(account, now)
    return {silence.arrived for silence in outlook.silences} | {
        dated.arrival.arrived
        for series in outlook.series
        if series.rhythm or series in outlook.silenced
        for dated in (series.mail[0], *series.mail[-KEPT_OF_SERIES:])
    }


def _sweep(account: Account, now: float, report: Report) -> None:
    store = account.store
    store.state.set(SWEEP_AT, now + HOUR)  # Should it fail, as on a full disk, mail is sorted meanwhile.
    store.journal.rewrite_copy()
    account.model.relearn(report)
    if store.db.compact():
        store.state.set(SWEEP_AT, None)
