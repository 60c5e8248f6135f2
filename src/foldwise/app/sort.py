"""Filing the inbox."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.judging import Ground, Verdict, judge
from foldwise.app.moving import Planned, move_all
from foldwise.app.status import record_trouble, recording_trouble
from foldwise.app.sync import Synced, sync
from foldwise.app.tidy.pausing import pause_notices
from foldwise.app.wording import counted
from foldwise.durations import DAY, WEEK
from foldwise.mailboxes.protocol import MessageGone
from foldwise.progress import Report, quiet
from foldwise.store.journal import Move, Mover
from foldwise.store.messages import Mail
from foldwise.store.verdicts import Knowledge, StoredVerdict

if TYPE_CHECKING:
    from foldwise.sorting.sorter import Sorter


class Judged(NamedTuple):
    mail: Mail
    verdict: Verdict


class Sorted(NamedTuple):
    synced: Synced
    filed: list[Judged]
    left: list[Judged]  # Only mail that is new, or has a new verdict.
    obstacle: str | None = None  # Why nothing can be moved in this mailbox.


def sort_inbox(
    account: Account, now: float, *, dry_run: bool = False, reading_time: float = 0, report: Report = quiet
) -> Sorted:
    """Syncs, then files the last week's inbox mail and the tray. With nothing new to judge it loads no model.

    Mail that waited to be read stays `reading_time` seconds more once it has been.
    """
    with account.lock(), recording_trouble(account):
        store = account.store
        last_looked = store.state.synced_at or now
        synced = sync(account, now, report, mend=not dry_run)
        if missed := len(store.messages.in_inbox(last_looked, now - WEEK)):
            synced.notices.append(
                f"Since the last sort, {counted(missed, 'message')} came and lay in the inbox for over a"
                " week. `foldwise sort --backlog` offers to file such mail."
            )
        inbox = store.verdicts.wanted(now - WEEK, now + DAY, store.knowledge(), now - reading_time)
        tray = store.verdicts.wanted_in_tray(store.knowledge())
        before = {mail.id: store.verdicts.of(mail.id) for mail in inbox + tray}
        judged = []
        if before and dry_run:
            judged = list(_rehearse(account, inbox + tray, now))
        elif before:
            # New mail goes one by one, so that the limit on bursts counts each move before the next.
            singly = ([each] for each in judge_each(account, inbox, now))
            judged = carry_out(account, chain(singly, [judge_each(account, tray, now)]), now, report)
        if any(each.verdict.decision for each in judged):
            store.state.holdback = account.model.sorter().holdback()
        if (judged or synced.corrections) and (pauses := pause_notices(account)) != store.state.pauses_told:
            synced.notices.extend(each for each in pauses if each not in store.state.pauses_told)
            store.state.pauses_told = pauses
        account.model.save_if_due()
    filed = [each for each in judged if each.verdict.filed]
    left = [
        each for each in judged if not each.verdict.filed and _is_news(each.verdict, before[each.mail.id])
    ]
    return Sorted(synced, filed, left, store.state.obstacle)


def judge_each(
    account: Account, waiting: Iterable[Mail], now: float, sorter: "Sorter | None" = None
) -> Iterator[Judged]:
    """Lazily, so that each verdict can allow for the moves before it."""
    store = account.store
    obstacle = store.state.obstacle
    under_way = {move.identity for move in store.journal.unanswered()}
    for mail in waiting:
        copies = sum(place.role == mail.role for place in store.places.of(mail.id))
        if not copies or mail.identity in under_way:
            continue
        verdict = judge(account, mail, account.model.features(mail), now, sorter)
        if verdict.filed and obstacle:
            verdict = verdict.held(Ground.OBSTACLE, f"It belongs in {verdict.folder}. {obstacle}")
        elif verdict.filed and copies > 1:
            holder = "the tray" if mail.in_tray else "the inbox"
            verdict = verdict.held(
                Ground.TWIN, f"It belongs in {verdict.folder}, but {holder} holds it twice."
            )
        yield Judged(mail, verdict)


def carry_out(
    account: Account, groups: Iterable[Iterable[Judged]], now: float, report: Report = quiet
) -> list[Judged]:
    """Gives what really happened. Each group moves at once, and all the moves form one batch.

    A folder that refuses a move is not asked again for later groups.
    """
    done, left, batch = [], [], 0
    knowledge = account.store.knowledge()  # Before judging: another process may add a rule meanwhile.
    refusals: dict[str, str] = {}
    for group in groups:
        moving = []
        for mail, verdict in group:
            if (
                verdict.folder in refusals
            ):  # With no new verdict stored, it is the first to be tried next time.
                done.append(Judged(mail, _refused(verdict, refusals[verdict.folder])))
            elif verdict.filed:
                moving.append(Judged(mail, verdict))
            else:
                left.append(Judged(mail, verdict))
        plan = [_planned(mail, verdict, now, batch) for mail, verdict in moving]
        for (mail, verdict), result in zip(moving, move_all(account, plan, report), strict=True):
            if isinstance(result, Move):
                batch = result.batch
                done.append(Judged(mail, verdict))
            elif not isinstance(result, MessageGone):
                refusals[verdict.folder] = str(result)
                left.append(Judged(mail, _refused(verdict, str(result))))
    for folder, refusal in refusals.items():
        record_trouble(account, f"Mail for {folder} was not filed. {refusal}")
    keep_verdicts(account, left, knowledge, now)
    return sorted(done + left, key=lambda each: each.mail.arrived)


def _planned(mail: Mail, verdict: Verdict, now: float, batch: int) -> Planned:
    move = verdict.as_move(mail, mail.folders[0], now, batch)
    # Old mail is filed on the person's say-so, and tests no guess.
    return Planned(mail, move, verdict.decision if move.mover is Mover.SORTER and not mail.lesson else None)


def _refused(verdict: Verdict, cause: str) -> Verdict:
    return verdict.held(Ground.REFUSED, f"It belongs in {verdict.folder}. {cause}")


def _is_news(verdict: Verdict, before: StoredVerdict | None) -> bool:
    """Each lesson shifts the sorter's doubts a little, which is not worth telling again."""
    if before is None or verdict.reason is Ground.REFUSED or verdict.guess != before.guess:
        return True
    return isinstance(verdict.reason, Ground) and verdict.reason != before.reason


def _rehearse(account: Account, inbox: list[Mail], now: float) -> Iterator[Judged]:
    sorter = account.model.scratch_sorter()
    for mail, verdict in judge_each(account, inbox, now, sorter):
        if verdict.decision:
            sorter.note(
                account.model.features(mail), verdict.decision, now, moved=verdict.filed and not mail.in_tray
            )
        yield Judged(mail, verdict)


def keep_verdicts(account: Account, left: list[Judged], knowledge: Knowledge, now: float) -> None:
    store = account.store
    with store.db.transaction():
        for mail, verdict in left:
            # The first guess is the one to be tested: later ones know how the mail around it was filed.
            if verdict.decision and store.verdicts.of(mail.id) is None:
                account.model.note(mail, verdict.decision, now, moved=False)
            stored = verdict.guess, verdict.confidence, verdict.reason, verdict.why, verdict.candidates
            store.verdicts.keep(mail.id, StoredVerdict(*stored), knowledge)
