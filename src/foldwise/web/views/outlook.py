"""Outlook: what is overdue, the coming days, and how such forecasts have fared."""

import time
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.responses import Response

from foldwise.app.accounts import Account
from foldwise.app.outlook.account import end_alerts, resume_alerts, snooze_alerts
from foldwise.app.outlook.wording import KIND_TITLES, coming, in_words, silenced, track_records
from foldwise.durations import WEEK
from foldwise.errors import FoldwiseError
from foldwise.outlook.expected import DAYS_SHOWN, Expected
from foldwise.outlook.survey import Outlook
from foldwise.web.page_request import PageRequest, briefly

OPEN_ROWS = 25  # The rest of a table is one click away.


async def show(request: PageRequest) -> Response:
    helpers = {
        "tables": _tables,
        "open_rows": OPEN_ROWS,
        "in_words": in_words,
        "silenced": silenced,
        "track_records": track_records,
    }
    return await request.show("outlook", lambda account: helpers, slow=request.served.outlook)


async def silence(request: PageRequest) -> Response:
    key, how, now = request.field("series"), request.field("how"), time.time()
    if how not in ("snooze", "end", "resume"):
        raise HTTPException(400, "A series or an order can be snoozed, ended or resumed.")

    def work(account: Account) -> str:
        if how == "snooze":
            return f"Snoozed for a week: {snooze_alerts(account, key, now, now + WEEK).title}"
        if how == "resume":
            return f"Awaited again: {resume_alerts(account, key, now).title}"
        ended = end_alerts(account, key, now)
        return f"No longer awaited: {ended.title}" + ". Other orders still are." * bool(ended.order)

    response = await request.adjust("outlook", work)
    request.served.outlook.spoil()
    with suppress(FoldwiseError):  # The view reports it.
        await briefly(request.served.outlook.renew())
    return response


def _tables(outlook: Outlook) -> dict[str, list[tuple[str, Expected]]]:
    """By heading, each row with its title."""
    folders, kinds = (
        sorted(rows, key=lambda one: -one.this_week)
        for rows in ([one for one in outlook.expected if not one.series], outlook.by_kind)
    )
    return {
        "Regular mail": [(one.category, one) for _, one in coming(outlook, DAYS_SHOWN - 1)],
        "Folders": [(one.category, one) for one in folders],
        "Kinds of mail": [(KIND_TITLES[one.category], one) for one in kinds],
    }
