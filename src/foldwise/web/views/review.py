"""Review: one waiting message at a time."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from starlette.responses import PlainTextResponse, Response

from foldwise.app.accounts import Account
from foldwise.app.folders import own_folders
from foldwise.app.review.answers import answer_waiting, ensure_folder, take_back_answer
from foldwise.app.review.queue import Tab, queue_item, tab_of, text_of
from foldwise.app.sort import sort_inbox
from foldwise.app.tidy.offer import would_help
from foldwise.app.wording import counted
from foldwise.errors import FoldwiseError
from foldwise.progress import Report
from foldwise.store.review import find_mail
from foldwise.web.notices import Notice, answered, named, taken_back
from foldwise.web.page_request import Context, PageRequest
from foldwise.web.served_account import ServedAccount

PREVIEW_SECONDS = 8
PREVIEW_LENGTH = 8000


class LastAnswer(NamedTuple):
    ticket: str
    about: str
    first: int  # The message to come back to.


async def show(request: PageRequest) -> Response:
    asked = next((each for each in Tab if each == request.query.get("tab")), None)
    at, hold = request.number("at"), bool(request.number("hold"))
    with suppress(FoldwiseError):  # The view reports it.
        # Only the link that opens the page has no query.
        if not request.query and await request.read(would_help) > 0:
            return request.back_to("tidy")

    def gather(account: Account) -> Context:
        tab = asked or tab_of(account, at, time.time())
        return {
            "tab": tab,
            "item": queue_item(account, time.time(), tab, at, hold=hold),
            "folders": own_folders(account),
            "heap": would_help(account),
            "answer": _last_answer(request.served),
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

    def name(account: Account) -> str:
        return named([mail.subject for number in numbers if (mail := find_mail(account.store, number))])

    def work(account: Account, report: Report) -> Notice:
        known = own_folders(account)
        folder = chosen if new is None else ensure_folder(account, new)
        given = answer_waiting(account, numbers, folder, time.time(), report)
        notice = answered(account, given, made=new is not None and folder not in known)
        return notice._replace(undo=request.served.keep(given)) if given.settled else notice

    return await request.change(
        "review", f"Filing {await request.read(name)}", work, at=request.form.get("next")
    )


async def take_back(request: PageRequest) -> Response:
    ticket, answers = request.field("answer"), request.served.answers

    def work(account: Account, report: Report) -> Notice:
        if ticket not in answers:
            return Notice("That answer has been taken back already.", failed=True)
        taken = take_back_answer(account, answers[ticket], time.time(), report)
        del answers[ticket]
        return taken_back(taken, "Took back your answer on {}, and what it taught.")

    return await request.change("review", "Undoing", work)


async def sort_now(request: PageRequest) -> Response:
    def work(account: Account, report: Report) -> Notice:
        result = sort_inbox(account, time.time(), report=report)
        if trouble := result.obstacle or account.store.state.trouble:
            return Notice(f"Filed {counted(len(result.filed), 'message')}. {trouble}", failed=True)
        what = named([each.mail.subject for each in result.filed])
        return Notice(f"Sorted the inbox, and filed {what}. History shows where mail went, and can undo it.")

    return await request.change("review", "Sorting", work)


def _last_answer(served: ServedAccount) -> LastAnswer | None:
    for ticket, given in list(served.answers.items())[-1:]:
        about = named([mail.subject for mail in given.settled])
        return LastAnswer(ticket, about, given.settled[0].id)
    return None
