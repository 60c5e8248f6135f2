"""Review: one waiting message at a time."""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import NamedTuple

from starlette.responses import PlainTextResponse, Response

from foldwise.app.accounts import Account
from foldwise.app.folders import own_folders
from foldwise.app.review.answers import Answer, ensure_folder, give_answer, take_back_answer
from foldwise.app.review.queue import count_waiting, queue_item, text_of
from foldwise.app.wording import counted
from foldwise.durations import WEEK
from foldwise.errors import FoldwiseError
from foldwise.progress import Report
from foldwise.store.messages import Mail
from foldwise.store.review import find_mail
from foldwise.web.page_request import Context, PageRequest
from foldwise.web.served_account import Notice, ServedAccount

PREVIEW_SECONDS = 8
PREVIEW_LENGTH = 8000
LONGEST_QUOTE = 60
MOST_ANSWERS = 100  # That can be taken back. History can undo any move.


class LastAnswer(NamedTuple):
    ticket: str
    first: int  # The message to come back to.
    older: int


async def show(request: PageRequest) -> Response:
    older, at = request.number("older"), request.number("at")
    with suppress(FoldwiseError):  # The view reports it.
        if not request.query and await request.read(_lacks_folders):
            return request.back_to("series")

    def gather(account: Account) -> Context:
        turn = queue_item(account, time.time(), older=bool(older), at=at)
        return {
            "turn": turn,
            "older": older,
            **frame(request.served, account, "older" if older else "recent"),
        }

    return await request.show("review", gather)


async def preview(request: PageRequest) -> Response:
    number = request.number("mail")
    fetching = asyncio.wrap_future(request.served.fetcher.submit(lambda account: text_of(account, number)))
    try:
        text = await asyncio.wait_for(fetching, PREVIEW_SECONDS)
    except TimeoutError:
        return PlainTextResponse("The text cannot be shown: the mail server does not answer.", 504)
    except FoldwiseError as error:
        return PlainTextResponse(f"The text cannot be shown. {error}", 503)
    shown = text.strip()[:PREVIEW_LENGTH] + "…" * (len(text) > PREVIEW_LENGTH)
    return PlainTextResponse(shown or "This message has no text.")


async def answer(request: PageRequest) -> Response:
    numbers, new = request.numbers("mail"), request.form.get("new_folder")
    chosen = request.field("folder") if new is None else new

    def work(account: Account, report: Report) -> Notice:
        mails = [
            mail for number in numbers if (mail := find_mail(account.store, number)) and mail.role == "inbox"
        ]
        if not mails:
            raise FoldwiseError("That message is no longer in the inbox.")
        folder = chosen if new is None else ensure_folder(account, new)
        return accept(request.served, give_answer(account, mails, folder, time.time(), report))

    return await request.change("review", "Filing", work)


async def take_back(request: PageRequest) -> Response:
    ticket, answers = request.field("answer"), request.served.answers

    def work(account: Account, report: Report) -> Notice:
        if ticket not in answers:
            raise FoldwiseError("That has been undone already.")
        refusals = take_back_answer(account, answers[ticket], time.time(), report)
        return outcome(f"Took back your answer on {named(answers.pop(ticket).settled)}.", refusals)

    return await request.change("review", "Undoing", work)


def frame(served: ServedAccount, account: Account, tab: str) -> Context:
    """What each of Review's tabs shows."""
    now, last = time.time(), None
    for ticket, given in list(served.answers.items())[-1:]:
        last = LastAnswer(ticket, given.settled[0].id, int(given.settled[0].arrived < now - WEEK))
    return {
        "tab": tab,
        "waiting": count_waiting(account, now),
        "folders": own_folders(account),
        "answer": last,
    }


def accept(served: ServedAccount, given: Answer) -> Notice:
    """Keeps the answer for undo, and says what it did."""
    if not given.settled:
        return Notice(given.refusals[0], failed=True)
    served.answers[secrets.token_hex(8)] = given
    if len(served.answers) > MOST_ANSWERS:
        del served.answers[next(iter(served.answers))]
    what = named(given.settled)
    return outcome(
        f"Filed {what} in {given.folder}." if given.folder else f"Left {what} in the inbox.", given.refusals
    )


def outcome(done: str, refusals: list[str]) -> Notice:
    if not refusals:
        return Notice(done)
    return Notice(f"{done} But {counted(len(refusals), 'message')} stayed put. {refusals[0]}", failed=True)


def named(mails: list[Mail]) -> str:
    if len(mails) > 1 or not mails[0].subject:
        return counted(len(mails), "message")
    subject = mails[0].subject
    # The isolate keeps a subject's direction marks from turning the rest of the sentence round.
    return f"“\u2068{subject[:LONGEST_QUOTE]}{'…' * (len(subject) > LONGEST_QUOTE)}\u2069”"


def _lacks_folders(account: Account) -> bool:
    return not own_folders(account) and any(count_waiting(account, time.time()))
