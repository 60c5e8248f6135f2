"""Tidy: a plan for the inbox's pile, to edit and confirm; and the senders that are never opened."""

import time

from starlette.responses import Response

from foldwise.app.accounts import Account
from foldwise.app.folders import own_folders
from foldwise.app.review.answers import account_for
from foldwise.app.tidy.choices import DROPPED, Edits, choices_of
from foldwise.app.tidy.naming import FolderNames
from foldwise.app.tidy.running import carry_out, undo_tidy
from foldwise.app.wording import counted
from foldwise.progress import Report
from foldwise.web.notices import FILING_STOPPED, Notice, taken_back
from foldwise.web.page_request import Context, PageRequest


async def show(request: PageRequest) -> Response:
    def gather(account: Account) -> Context:
        return {
            "folders": own_folders(account),
            "choices": choices_of(account),
        }

    return await request.show("tidy", gather, slow=request.served.proposal)


async def edit(request: PageRequest) -> Response:
    edits, served = _edits(request), request.served

    def work(account: Account) -> str:
        for typed in filter(None, edits.folders.values()):
            FolderNames(account).resolve(typed)  # It refuses a bad name.
        served.tidy_edits = edits
        served.proposal.spoil()
        return ""

    return await request.adjust("tidy", work)


async def confirm(request: PageRequest) -> Response:
    edits, served = _edits(request), request.served

    def work(account: Account, report: Report) -> Notice:
        moved, refusals, _ = carry_out(account, edits, time.time(), report)
        served.tidy_edits = None
        served.proposal.forget()
        where = ", ".join(f"{count:,} to {folder}" for folder, count in moved.most_common())
        done = f"Moved {counted(moved.total(), 'message')}: {where}." if moved else "Saved the plan."
        if refusals:
            return Notice(
                f"{done} But {counted(len(refusals), 'message')} stayed. {refusals[0]}", failed=True
            )
        return Notice(f"{done} Such mail is filed at each sort from now on.")

    return await request.change("tidy", "Tidying", work)


async def undo(request: PageRequest) -> Response:
    def work(account: Account, report: Report) -> Notice:
        if not choices_of(account).filing:  # Or a second press would go on to the pile before.
            return Notice("Filing by kind has been stopped already.", failed=True)
        taken = account_for(account, undo_tidy(account, time.time(), report), time.time())
        request.served.proposal.forget()
        return taken_back(taken, "Put {} back.", FILING_STOPPED) if any(taken) else Notice(FILING_STOPPED)

    return await request.change("tidy", "Undoing the tidy", work)


def _edits(request: PageRequest) -> Edits:
    form = request.form
    request.field("row")  # Without rows it would mean a plan that nobody has seen.
    # An empty name must not pass for a dropped row: a blank one is refused.
    folders = {
        row: (request.field(f"folder:{row}") or " ") if row in form.getlist("wanted") else DROPPED
        for row in form.getlist("row")
    }
    return Edits(folders, frozenset(form.getlist("kept")))
