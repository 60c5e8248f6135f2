"""History: every move, and putting moves right."""

import time

from starlette.responses import Response

from foldwise.app.accounts import Account
from foldwise.app.folders import own_folders
from foldwise.app.review.answers import give_answer
from foldwise.app.review.similar_moves import similar_moves
from foldwise.app.undo import MOVED_SINCE, undo
from foldwise.app.wording import counted
from foldwise.errors import FoldwiseError
from foldwise.progress import Report
from foldwise.store.journal import Move, Outcome
from foldwise.web.page_request import Context, PageRequest
from foldwise.web.served_account import Notice
from foldwise.web.views.review import named, outcome

PAGE_LENGTH = 50


async def show(request: PageRequest) -> Response:
    search, page, like = (
        request.query.get("q", "").strip(),
        request.number("page") or 1,
        request.number("like"),
    )
    wanted = next((each for each in Outcome if each == request.query.get("outcome")), None)
    start = (page - 1) * PAGE_LENGTH

    def gather(account: Account) -> Context:
        journal = account.store.journal
        corrected = journal.get(like)
        if corrected and corrected.outcome is Outcome.CORRECTED:
            numbers = similar_moves(account, [corrected]).get(like, [])
            moves = _moves(account, numbers[start : start + PAGE_LENGTH + 1])
        else:
            corrected = None
            moves = journal.moves(text=search, limit=PAGE_LENGTH + 1, offset=start, outcome=wanted)
        return {
            "moves": moves[:PAGE_LENGTH],
            "more": len(moves) > PAGE_LENGTH,
            "revisits": {number: len(others) for number, others in similar_moves(account, moves).items()},
            "folders": own_folders(account),
            "like": corrected,
            "search": search,
            "outcome": wanted or "",
            "page": page,
        }

    return await request.show("history", gather)


async def undo_moves(request: PageRequest) -> Response:
    numbers = request.numbers("only") or request.numbers("move")

    def work(account: Account, report: Report) -> Notice:
        returned, skipped = undo(account, time.time(), move_ids=numbers, report=report)
        if not returned:
            raise FoldwiseError(f"Nothing was undone. {skipped[0].why if skipped else ''}")
        return outcome(f"Undid {counted(len(returned), 'move')}.", [each.why for each in skipped])

    return await request.change("history", "Undoing", work)


async def correct(request: PageRequest) -> Response:
    numbers, folder = request.numbers("move"), request.field("folder")

    def work(account: Account, report: Report) -> Notice:
        moves = _moves(account, numbers)
        found = [(move, account.store.messages.find(move.identity)) for move in moves]
        mails = [mail for move, mail in found if mail and mail.folders == (move.target,)]
        answer = give_answer(account, mails, folder, time.time(), report)
        refusals = answer.refusals + [MOVED_SINCE] * (len(moves) - len(mails))
        if not answer.settled:
            raise FoldwiseError(f"Nothing was moved. {refusals[0] if refusals else ''}")
        return outcome(f"Moved {named(answer.settled)} to {folder or 'the inbox'}.", refusals)

    return await request.change("history", "Moving", work)


def _moves(account: Account, numbers: list[int]) -> list[Move]:
    return [move for move in map(account.store.journal.get, numbers) if move]
