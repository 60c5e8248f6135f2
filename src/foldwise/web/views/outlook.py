"""Outlook: what is overdue, the coming days, and how such forecasts have fared."""

import time
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.responses import Response

from foldwise.app.accounts import Account
from foldwise.app.outlook.account import end_series, resume_series, snooze_series
from foldwise.app.outlook.wording import coming, track_record
from foldwise.durations import WEEK
from foldwise.errors import FoldwiseError
from foldwise.outlook.expected import DAYS_SHOWN, Expected
from foldwise.outlook.survey import Outlook
from foldwise.web.page_request import Visit, briefly

MOST_ROWS = 25


async def show(visit: Visit) -> Response:
    helpers = {"series_rows": _series_rows, "folder_rows": _folder_rows, "track_record": track_record}
    return await visit.show("outlook", lambda account: helpers, slow=visit.desk.outlook)


async def silence(visit: Visit) -> Response:
    key, how, now = visit.field("series"), visit.field("how"), time.time()
    if how not in ("snooze", "end", "resume"):
        raise HTTPException(400, "A series can be snoozed, ended or resumed.")

    def work(account: Account) -> str:
        if how == "snooze":
            return f"Snoozed for a week: {snooze_series(account, key, now, now + WEEK).title}"
        if how == "end":
            return f"No longer awaited: {end_series(account, key, now).title}"
        return f"Awaited again: {resume_series(account, key, now).title}"

    response = await visit.adjust("outlook", work)
    visit.desk.outlook.spoil()
    with suppress(FoldwiseError):  # The view reports it.
        await briefly(visit.desk.outlook.renew())
    return response


def _series_rows(outlook: Outlook) -> list[Expected]:
    return [expected for _, expected in coming(outlook, DAYS_SHOWN - 1)][:MOST_ROWS]


def _folder_rows(outlook: Outlook) -> list[Expected]:
    return [expected for expected in outlook.expected if not expected.series][:MOST_ROWS]
