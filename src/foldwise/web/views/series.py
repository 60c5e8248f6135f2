"""Review's Series tab: the largest piles in the inbox, each of which can become a folder."""

import time

from starlette.responses import Response

from foldwise.app.accounts import Account
from foldwise.app.tidy.inbox_series import file_pile
from foldwise.errors import FoldwiseError
from foldwise.progress import Report
from foldwise.web.page_request import PageRequest
from foldwise.web.served_account import Notice
from foldwise.web.views.review import accept, frame


async def show(request: PageRequest) -> Response:
    served = request.served
    return await request.show(
        "review", lambda account: frame(served, account, "series"), "series", served.piles
    )


async def gather(request: PageRequest) -> Response:
    key, folder, piles = request.field("series"), request.field("folder"), request.served.piles

    def work(account: Account, report: Report) -> Notice:
        shown = piles.latest or []
        pile = next((pile for pile in shown if pile.key == key), None)
        if not pile:
            raise FoldwiseError("That series has changed since it was shown. Have another look.")
        answer = file_pile(account, pile, folder, time.time(), report)
        piles.latest = [other for other in shown if other is not pile]
        return accept(request.served, answer)

    return await request.change("series", "Filing", work)
