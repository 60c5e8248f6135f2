"""Where a message goes by its kind: one rule for the inbox's pile and for new mail."""

from enum import StrEnum
from typing import NamedTuple

from foldwise.app.accounts import Account
from foldwise.app.tidy.choices import ROW_OF, Choices, choices_of
from foldwise.app.tidy.pausing import is_paused
from foldwise.app.tidy.series import SenderMail, sender_key, untagged
from foldwise.kinds.kind import MOVE_CONFIDENCE, STAYING_KINDS, Classified, Kind
from foldwise.mailboxes.protocol import Role
from foldwise.sorting.decision import LEAVE, Teacher
from foldwise.store.kinds import from_address, from_list
from foldwise.store.messages import Mail

WITNESSES = 100  # Of a sender's messages, the latest that speak for a new one.

LOOKS_LIKE = {
    Kind.NEWSLETTER: "a newsletter or a promotion",
    Kind.LIST: "a post to a mailing list",
    Kind.PURCHASE: "an order or a receipt",
    Kind.PARCEL: "a shipping notice",
    Kind.MONEY: "a bill, a statement or a payment alert",
    Kind.TRAVEL: "a ticket or a booking",
    Kind.SOCIAL: "mail from a social network",
    Kind.NOTICE: "a notice from a service",
}


class Stay(StrEnum):
    """Why mail stays in the inbox, as the plan says it."""

    PERSON = "written by people"
    PERSONAL = "from someone you have written to, or a reply to you"
    OTHER_KIND = "codes, invitations and returned mail"
    UNSURE = "of no certain kind"
    URGENT = "urgent and unread"
    UNREAD = "unread, for folders that wait until you have read their mail"
    FLAGGED = "flagged"
    KEPT = "from senders that you keep"
    PUT_THERE = "put or left there by you"
    OWN_WAY = "of a sort that you file your own way"
    RULE = "covered by your rules"
    DROPPED = "in rows that you dropped"
    HELD = "forged, there twice, or for a folder that takes no mail"


class Placement(NamedTuple):
    row: str  # The key of the plan's row.
    folder: str  # DROPPED if the row was, or has not been confirmed.
    why: str
    by_kind: bool = True  # Not by what the person did with the series.


def stream_key(sender: str, kind: Kind) -> str:
    return f"{kind}:{sender}"


def place(choices: Choices, sender: SenderMail, subject: str, classified: Classified) -> Placement | Stay:
    """The person's corrections and habits come before the kind. Rules, flags and modes are the caller's."""
    kind = classified.kind
    if kind in STAYING_KINDS:
        return Stay.PERSON if kind is Kind.PERSON else Stay.OTHER_KIND
    stream = stream_key(sender.key, kind)
    row = stream if stream in choices.folders else ROW_OF[kind]
    folder = choices.folders.get(row, LEAVE)
    others = sender.habits[kind].folders - {folder} if row != stream else set()
    word = sender.last_word(kind, subject, choices.confirmed_at)
    if word and word.lesson and word.lesson != (folder,):
        wanted = word.lesson[0]
        if wanted == LEAVE:
            return Stay.PUT_THERE
        # Where they file by hand, or in several folders, the sorter has to earn it under the budget.
        if word.teacher != Teacher.CORRECTED or len(word.lesson) > 1 or others - {wanted} or not folder:
            return Stay.OWN_WAY
        return Placement(row, wanted, f"You moved mail like it from this sender to {wanted}.", by_kind=False)
    if row == stream:
        why = f"You file such mail from this sender in {folder}, and chose that for the rest of it."
        return Placement(row, folder, why, by_kind=False)
    if others:
        return Stay.OWN_WAY
    if classified.confidence < MOVE_CONFIDENCE:
        return Stay.UNSURE
    return Placement(row, folder, f"It looks like {LOOKS_LIKE[kind]}, and you chose {folder} for those.")


def folder_by_kind(account: Account, mail: Mail) -> tuple[str, str] | None:
    """The folder and why, if the person has tidied and that takes such mail. Changes nothing.

    The folder is LEAVE where they would expect a move and are owed the reason.
    """
    choices, key = choices_of(account), sender_key(mail)
    if not choices.filing:
        return None
    sender = SenderMail(key, [*_others(account, key, mail), mail])
    classified = sender.kinds[-1]
    placed = place(choices, sender, mail.subject, classified)
    if placed is Stay.PUT_THERE and (usual := _usual_folder(choices, key, classified.kind)):
        return LEAVE, (
            f"Such mail goes to {usual}, but you put one like it from this sender back in the inbox, or said"
            f" to leave it. Move one to {usual} and the filing goes on."
        )
    if isinstance(placed, Stay) or not placed.folder:
        return None
    # Where there is a mailbox, the verdict says that the folder has gone. At delivery most have never had it.
    if not account.profile.location and account.store.folders.role_of(placed.folder) != Role.OWN:
        return None
    if key in choices.kept:
        because = "you chose to keep this sender's mail in the inbox"
    elif account.store.contacts.is_personal(mail):
        because = "it replies to you, or is from someone you have written to"
    elif placed.by_kind and is_paused(account, choices, classified.kind):
        because = "that has paused after your corrections"
    else:
        return placed.folder, placed.why
    return LEAVE, f"Such mail goes to {placed.folder}, but {because}."


def _usual_folder(choices: Choices, key: str, kind: Kind) -> str | None:
    return choices.folders.get(stream_key(key, kind), choices.folders.get(ROW_OF[kind]))


def _others(account: Account, key: str, mail: Mail) -> list[Mail]:
    if mail.list_id:
        found = from_list(account.store, mail.list_id, WITNESSES)
    else:
        found = from_address(account.store, untagged(mail.sender), WITNESSES)
    return [each for each in found if sender_key(each) == key and each.identity != mail.identity]
