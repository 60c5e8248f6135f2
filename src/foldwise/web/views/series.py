"""Review's Series tab: the largest piles in the inbox, each of which can become a folder."""

import time

from starlette.responses import Response

from foldwise.app.accounts import Account
from foldwise.app.tidy.inbox_series import file_pile
from foldwise.errors import FoldwiseError
from foldwise.progress import Report
from foldwise.web.page_request import Visit
from foldwise.web.served_account import Notice
from foldwise.web.views.review import accept, frame


async def show(visit: Visit) -> Response:
    desk = visit.desk
    return await visit.show("review", lambda account: frame(desk, account, "series"), "series", desk.piles)


async def gather(visit: Visit) -> Response:
    key, folder, piles = visit.field("series"), visit.field("folder"), visit.desk.piles

    def work(account: Account, report: Report) -> Notice:
        shown = piles.latest or []
        pile = next((pile for pile in shown if pile.key == key), None)
        if not pile:
            raise FoldwiseError("That series has changed since it was shown. Have another look.")
        answer = file_pile(account, pile, folder, time.time(), report)
        piles.latest = [other for other in shown if other is not pile]
        return accept(visit.desk, answer)

    return await visit.change("series", "Filing", work)
