"""Turns a mail server's events into lessons. Learning one twice changes nothing."""

from collections.abc import Mapping, Sequence

from foldwise.app.accounts import Account
from foldwise.app.folders import add_folder, change_role, drop_folder
from foldwise.app.judging import Ground, Verdict, judge
from foldwise.app.moving import abandon, record_filing
from foldwise.app.retention import forget_old_mail
from foldwise.app.sort import Judged, keep_verdicts
from foldwise.app.sync import mostly_imported
from foldwise.app.teaching import NOWHERE, Lessons, remember, teaching
from foldwise.app.teaching.skimming import FEWEST_SKIMMED, is_skim
from foldwise.app.whereabouts import Whereabouts
from foldwise.mail.message import Message
from foldwise.mail.own_mail import is_digest
from foldwise.mail.parsing import parse_message
from foldwise.mailboxes.protocol import Role
from foldwise.outlook.outlines import ERASED
from foldwise.provider.events import INBOX, Action, Event
from foldwise.sorting.decision import Decision, Reason
from foldwise.store.journal import Outcome
from foldwise.store.messages import Mail


def read_message(raw: bytes, now: float, action: Action) -> Message:
    message = parse_message(raw, now)
    if action is Action.DELIVERED:
        message.arrived = now  # Its sender could forge any other time, and so dodge the limit on bursts.
    return message


def learn_events(
    account: Account, events: Sequence[tuple[Event, Message]], pending: Mapping[str, Verdict]
) -> None:
    """One durable transaction. Raises `Busy` at once if another process is working on the account.

    `pending` has the verdicts on messages that were filed, by identity, as far as they are known.
    """
    with account.lock(patience=0):
        state, imported = account.store.state, 0
        with account.store.journal.together():
            for event, message in events:
                if event.role not in (Role.DRAFTS, Role.VIEW) and not is_digest(message):
                    with teaching(account, event.at) as lessons:
                        _EventLesson(account, lessons, event).about(message, pending.get(message.identity))
                    imported += lessons.found_filed
            if imported:
                state.imported = imported = imported + state.imported
        # Lessons with no guess before them earn nothing, so history that comes this way is replayed.
        if mostly_imported(account, imported):
            state.relearn, state.imported = True, 0
        account.model.relearn_if_due()
        forget_old_mail(account, max(event.at for event, _ in events))
        account.model.sorter()  # The cache counts it as loaded, and the next decision need not catch up.
        _compact(account)


def _compact(account: Account) -> None:
    store = account.store
    before = store.steps.snapshot_step()
    account.model.save_if_due()
    if store.steps.snapshot_step() != before:
        store.features.compress()
        # Or SQLite's log would hold a second copy of the model until the account's next message.
        store.db.empty_log()


class _EventLesson:
    def __init__(self, account: Account, lessons: Lessons, event: Event) -> None:
        self._account, self._store, self._lessons, self._event = account, account.store, lessons, event

    def about(self, message: Message, pending: Verdict | None) -> None:
        event = self._event
        if event.action is not Action.MISSING:
            self._know_folder()
            self._event = event = self._with_known_role(event)
        mail = self._store.messages.find(message.identity)
        # An earlier release stored no kind, and mail that comes back from the trash is whole again.
        if mail is None or not mail.kind or mail.subject.endswith(ERASED):
            mail = remember(self._account, message)
        if event.action is Action.MISSING:
            if not self._store.folders.was_dropped(event.folder):
                drop_folder(self._account, event.folder)
            self._take_back_filing(mail)
            return
        if event.action is Action.DELIVERED:
            if event.role is Role.OWN:
                self._filed(mail, pending)
            elif mail.role == NOWHERE:
                self._arrive_in_inbox(mail)
            return
        if (event.folder if event.action is Action.FLAGGED else event.source) == INBOX and not event.deleted:
            self._take_back_filing(mail)
        if event.action is Action.MOVED or mail.role == NOWHERE:
            self._lessons.observe(mail, Whereabouts(event.role, (event.folder,), event.read, event.flagged))
        elif event.folder in mail.folders:  # Otherwise it is the copy that a client is about to delete.
            self._reflagged(mail)

    def _know_folder(self) -> None:
        folder, role = self._event.folder, self._event.role
        known = self._store.folders.role_of(folder)
        if known is None:
            # A hook reports a filing before Sieve has looked for the folder, so that shows no return.
            if self._event.action is Action.DELIVERED and self._store.folders.was_dropped(folder):
                return
            add_folder(self._account, folder, role)
        elif known == Role.OWN and role is not Role.OWN:  # The server knows better than the folder's name.
            change_role(self._account, folder, role)

    def _with_known_role(self, event: Event) -> Event:
        """A bulk run may have found that a folder with an ordinary name is an archive."""
        if event.action is Action.DELIVERED or event.role is not Role.OWN:
            return event
        return event._replace(role=Role(self._store.folders.role_of(event.folder) or Role.OWN))

    def _arrive_in_inbox(self, mail: Mail) -> None:
        verdict = judge(self._account, mail, self._account.model.features(mail), self._event.at)
        if verdict.filed:
            because = "the answer came too late, or your own rule came first"
            verdict = verdict.held(Ground.REFUSED, f"It belongs in {verdict.folder}, but {because}.")
        keep_verdicts(self._account, [Judged(mail, verdict)], self._store.knowledge(), self._event.at)
        self._lessons.observe(mail, Whereabouts(Role.INBOX, (INBOX,)))

    def _filed(self, mail: Mail, pending: Verdict | None) -> None:
        folder, now = self._event.folder, self._event.at
        # A bulk run may have found it in its folder first, and taken it for the person's choice.
        if mail.folders not in ((), (folder,)) or self._store.journal.filing_of(mail.identity):
            return
        verdict = pending or judge(self._account, mail, self._account.model.features(mail), now)
        if verdict.folder != folder:  # Something was learned between the decision and this report.
            chance = dict(verdict.candidates).get(folder, 0.0)
            guess = Decision(folder, chance, Reason.SAFE)
            verdict = Verdict(folder, Reason.SAFE, "It was filed at delivery.", folder, guess)
        decision = None if verdict.reason is Ground.KIND else verdict.decision
        record_filing(self._account, self._lessons, mail, verdict.as_move(mail, INBOX, now), decision)

    def _take_back_filing(self, mail: Mail) -> None:
        """It is in the inbox, and nobody moved it there: the server could not do as it was told."""
        filing = self._store.journal.filing_of(mail.identity)
        if filing and filing.outcome is Outcome.UNSEEN and mail.folders == (filing.target,) and not mail.read:
            abandon(self._account, mail, filing)
            mail.role, mail.folders, mail.pinned = NOWHERE, (), False
        elif mail.role != NOWHERE or self._event.action is not Action.MISSING:
            return
        self._arrive_in_inbox(mail)

    def _reflagged(self, mail: Mail) -> None:
        event = self._event
        if event.deleted:
            self._lessons.observe_gone(mail)  # Some clients mark mail read as they delete it.
            return
        skimmed = event.read and not mail.read and event.role is Role.OWN and self._is_skimming(mail)
        self._lessons.observe(
            mail, Whereabouts(Role(mail.role), mail.folders, event.read, event.flagged, skimmed)
        )

    def _is_skimming(self, mail: Mail) -> bool:
        """A whole folder marked read comes as one event a message, so the first few are taken back."""
        event, messages, state = self._event, self._store.messages, self._store.state
        run = [read for read in state.latest_reads if read[0] == event.folder]
        state.latest_reads = run = [*run, (event.folder, event.at, mail.id)][-FEWEST_SKIMMED:]
        if not is_skim(len(run), seconds=event.at - run[0][1]):
            return False
        for earlier in (messages.get(number) for _, _, number in run[:-1]):
            earlier.read_at = None
            messages.save(earlier)
        return True
