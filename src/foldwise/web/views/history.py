"""History: every move, and putting moves right."""

import time
from collections import Counter

from starlette.responses import Response

from foldwise.app.accounts import Account
from foldwise.app.folders import own_folders
from foldwise.app.review.answers import account_for, correct_moves
from foldwise.app.review.history import Search, past_move, search_moves, search_unmoved, undo_chosen
from foldwise.app.tidy.choices import choices_of
from foldwise.app.undo import undo
from foldwise.app.why import explain
from foldwise.progress import Report
from foldwise.store.journal import Outcome
from foldwise.web.notices import FILING_STOPPED, Notice, answered, taken_back
from foldwise.web.page_request import Context, PageRequest

PAGE_LENGTH = 50
MOST_UNMOVED = 20


async def show(request: PageRequest) -> Response:
    search, page = _search(request), request.number("page") or 1

    def gather(account: Account) -> Context:
        found = search_moves(account, search)
        standing = [each for each in found if each.stands]
        unmoved = search_unmoved(account, search, MOST_UNMOVED + 1) if page == 1 else []
        shown = found[(page - 1) * PAGE_LENGTH : page * PAGE_LENGTH]
        return {
            "search": search,
            "page": page,
            "more": len(found) > page * PAGE_LENGTH,
            "moves": [past_move(account, each.id) for each in shown],
            "standing": [each.id for each in standing],
            "batches": Counter(each.batch for each in standing if search == Search()),
            "unmoved": [explain(account, mail, time.time()) for mail in unmoved[:MOST_UNMOVED]],
            "more_unmoved": len(unmoved) > MOST_UNMOVED,
            "like": past_move(account, search.like),
            "folders": own_folders(account),
        }

    return await request.show("history", gather)


async def undo_moves(request: PageRequest) -> Response:
    batch, chosen = next(iter(request.numbers("batch")), None), _Chosen(request)

    def work(account: Account, report: Report) -> Notice:
        filing = choices_of(account).filing
        if batch is None:
            undone = undo_chosen(account, chosen.moves(account), time.time(), report)
        else:
            undone = undo(account, time.time(), batch=batch, report=report)
        follows = FILING_STOPPED if filing and not choices_of(account).filing else ""
        return taken_back(
            account_for(account, undone, time.time()), "Put {} back. That teaches nothing.", follows
        )

    return await request.change("history", "Undoing", work)


async def correct(request: PageRequest) -> Response:
    chosen, folder = _Chosen(request), request.field("folder")

    def work(account: Account, report: Report) -> Notice:
        return answered(account, correct_moves(account, chosen.moves(account), folder, time.time(), report))

    return await request.change("history", "Moving", work)


class _Chosen:
    """The ticked moves. "Select all" covers every page, but no move that is newer than the view was."""

    def __init__(self, request: PageRequest) -> None:
        self._search, self._ticked = _search(request), request.numbers("move")
        self._newest = max(request.numbers("all"), default=0)

    def moves(self, account: Account) -> list[int]:
        if not self._newest:
            return self._ticked
        return [
            each.id for each in search_moves(account, self._search) if each.stands and each.id <= self._newest
        ]


def _search(request: PageRequest) -> Search:
    outcome = next((each for each in Outcome if each == request.query.get("outcome")), None)
    return Search(request.query.get("q", "").strip(), outcome, request.number("like"))
