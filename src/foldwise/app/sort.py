"""Filing the inbox."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.judging import Ground, Verdict, judge
from foldwise.app.moving import move_mail
from foldwise.app.status import record_trouble, recording_trouble
from foldwise.app.sync import Synced, sync
from foldwise.app.wording import counted
from foldwise.durations import WEEK
from foldwise.mailboxes.protocol import MessageGone, MoveRefused, Role
from foldwise.progress import Report, quiet
from foldwise.store.journal import Mover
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
    """Syncs, then files the last week's inbox mail. With nothing new to judge it loads no model.

    Mail for an after-read folder stays `reading_time` seconds more once it has been read.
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
        obstacle = _check_obstacle(account)
        wanted = store.verdicts.wanted(now - WEEK, store.knowledge(), now - reading_time)
        before = {mail.id: store.verdicts.of(mail.id) for mail in wanted}
        if not wanted:
            judged = []
        elif dry_run:
            judged = list(_rehearse(account, wanted, now))
        else:
            judged = carry_out(account, judge_each(account, wanted, now), now)
        account.model.save_if_due()
    filed = [each for each in judged if each.verdict.filed]
    left = [
        each for each in judged if not each.verdict.filed and _is_news(each.verdict, before[each.mail.id])
    ]
    return Sorted(synced, filed, left, obstacle)


def judge_each(
    account: Account, inbox: Iterable[Mail], now: float, sorter: "Sorter | None" = None
) -> Iterator[Judged]:
    """Lazily, so that each verdict can allow for the moves before it."""
    store = account.store
    obstacle = store.state.obstacle
    under_way = {move.identity for move in store.journal.unanswered()}
    for mail in inbox:
        copies = sum(place.role == Role.INBOX for place in store.places.of(mail.id))
        if not copies or mail.identity in under_way:
            continue
        verdict = judge(account, mail, account.model.features(mail), now, sorter)
        if verdict.filed and obstacle:
            verdict = verdict.held(Ground.OBSTACLE, f"It belongs in {verdict.folder}. {obstacle}")
        elif verdict.filed and copies > 1:
            verdict = verdict.held(
                Ground.TWIN, f"It belongs in {verdict.folder}, but the inbox holds it twice."
            )
        yield Judged(mail, verdict)


def carry_out(account: Account, plan: Iterable[Judged], now: float) -> list[Judged]:
    """Gives what really happened. The moves form one batch. A folder that refuses one is asked no more."""
    done, left, batch = [], [], 0
    knowledge = account.store.knowledge()  # Before judging: another process may add a rule meanwhile.
    refusals: dict[str, str] = {}
    for mail, verdict in plan:
        if verdict.folder in refusals:  # With no new verdict stored, it is the first to be tried next time.
            done.append(Judged(mail, _refused(verdict, refusals[verdict.folder])))
            continue
        if verdict.filed:
            move = verdict.as_move(mail, mail.folders[0], now, batch)
            try:
                # Old mail is filed on the person's say-so, and puts no new mail's allowance at stake.
                batch = move_mail(
                    account, mail, move, None if mail.lesson or move.mover is Mover.KIND else verdict.decision
                ).batch
            except MessageGone:
                continue
            except MoveRefused as refusal:
                refusals[verdict.folder] = str(refusal)
                record_trouble(account, f"Mail for {verdict.folder} stayed in the inbox. {refusal}")
                verdict = _refused(verdict, str(refusal))
        done.append(Judged(mail, verdict))
        if not verdict.filed:
            left.append(done[-1])
    keep_verdicts(account, left, knowledge, now)
    return done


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
            sorter.note(account.model.features(mail), verdict.decision, now, moved=verdict.filed)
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


def _check_obstacle(account: Account) -> str | None:
    store, obstacle = account.store, account.mailbox.obstacle()
    if obstacle != store.state.obstacle:
        with store.db.transaction():
            store.state.obstacle = obstacle
            store.revise()
    return obstacle
