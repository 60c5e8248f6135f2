"""Finding out what became of moves that were cut off. They are never simply repeated."""

from foldwise.app.accounts import Account
from foldwise.app.moving import abandon, complete
from foldwise.app.teaching import teaching
from foldwise.durations import DAY
from foldwise.mailboxes.protocol import Role
from foldwise.store.journal import Move
from foldwise.store.messages import Mail
from foldwise.store.places import Place

LONGEST_SEARCH = DAY  # One absence is not a deletion.


def reconcile(account: Account, now: float, *, mend: bool, complete_scan: bool) -> None:
    """Call it after a scan. Without `mend` the mailbox is not changed, and a half-made move stays open."""
    store = account.store
    for move in store.journal.unanswered():
        mail = store.messages.find(move.identity)
        if mail is None:
            store.journal.strike(move)
            continue
        places = store.places.of(mail.id)
        copy = next((place for place in places if place.folder == move.target), None)
        if copy is None:
            if (places and complete_scan) or now - move.at > LONGEST_SEARCH:
                _not_moved(account, mail, move, places)
        elif mend:
            _see_through(account, mail, move, copy, places, now)


def _not_moved(account: Account, mail: Mail, move: Move, places: list[Place]) -> None:
    with account.store.db.transaction():
        abandon(account, mail, move)
        # Under another key it may have been moved after all, and brought back by the person.
        if any(place.folder == move.source and place.key != move.key for place in places):
            mail.pinned = True
            account.store.messages.save(mail)


def _see_through(
    account: Account, mail: Mail, move: Move, copy: Place, places: list[Place], now: float
) -> None:
    store, mailbox = account.store, account.mailbox
    original = next((place for place in places if place.folder == move.source), None)
    theirs = next((place for place in places if place is not copy and place.role != Role.ALL), None)
    # The original may be hidden, marked deleted but not yet expunged, so this is asked in any case.
    key = original.key if original else move.key
    if store.folders.role_of(move.source):
        mailbox.finish_move(move.source, key, move.target, copy.key)
    if move.alone and theirs and not original:
        # Our copy landed, but the person moved the original meanwhile. Their choice stands.
        mailbox.finish_move(move.target, copy.key, theirs.folder, theirs.key)
        with store.db.transaction():
            store.places.relocate(move.target, copy.key, theirs.folder, None)
            store.folders.set_version(move.target, None)
            abandon(account, mail, move)
        return
    with teaching(account, now, store.state.synced_at) as lessons:
        store.places.relocate(move.source, key, move.target, None)
        store.folders.set_version(move.source, None)
        complete(account, lessons, mail, move)
