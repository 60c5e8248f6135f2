"""One request: its account, its fields, and the ways of answering it."""

import asyncio
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, RedirectResponse, Response

from foldwise.app.accounts import Account
from foldwise.app.status import Status, account_status
from foldwise.durations import HOUR
from foldwise.errors import FoldwiseError
from foldwise.progress import Report
from foldwise.web.served_account import Notice, ServedAccount
from foldwise.web.wording import FILTERS, ago
from foldwise.web.worker import Slow, T

PATIENCE_SECONDS = 2  # After this a change goes on behind the page, which shows its progress.

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("foldwise.web"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(FILTERS)
TEMPLATES.globals["current"] = lambda here: Markup('aria-current="page"' if here else "")

Context = dict[str, Any]


class Health(NamedTuple):
    level: str  # "good", "warn" or "bad".
    headline: str
    advice: str = ""
    working: bool = False


def health_of(status: Status, served: ServedAccount) -> Health:
    if status.trouble:
        health = Health("bad", "needs attention", status.trouble)
    elif status.obstacle:
        health = Health("warn", "suggests only", status.obstacle)
    elif not status.location:
        health = Health("good", "sorted at delivery")
    elif status.learning or not status.synced_at:
        health = Health("warn", "still learning")
    else:
        stale = time.time() - status.synced_at > HOUR
        health = Health("warn" if stale else "good", f"checked {ago(status.synced_at)}")
    if served.checking:
        health = health._replace(headline="checking…")
    return health._replace(working=served.checking or bool(served.job))


class PageRequest:
    def __init__(
        self, served: ServedAccount, names: Sequence[str], query: QueryParams, form: QueryParams
    ) -> None:
        self.served, self._names, self.query, self.form = served, names, query, form

    def number(self, field: str) -> int:
        """From the address; 0 if it is absent."""
        return _whole(self.query.get(field) or "0")

    def numbers(self, field: str) -> list[int]:
        """From the form."""
        return list(dict.fromkeys(map(_whole, self.form.getlist(field))))

    def field(self, name: str) -> str:
        if name not in self.form:
            raise HTTPException(400, f"The form lacks the field {name}.")
        return self.form[name]

    def parsed(self, name: str, parse: Callable[[str], T]) -> T:
        try:
            return parse(self.field(name))
        except ValueError:
            raise HTTPException(400, f"That is no {name}.") from None

    def link(self, target: str, /, **fields: object) -> str:
        given = {field: value for field, value in {"account": self.served.name, **fields}.items() if value}
        return f"{target}?{urlencode(given)}"

    async def read(self, look: Callable[[Account], T]) -> T:
        return await asyncio.wrap_future(self.served.reader.submit(look))

    async def show(
        self,
        view: str,
        gather: Callable[[Account], Context],
        template: str = "",
        slow: Slow[Any] | None = None,
    ) -> Response:
        """With `slow`, the template also gets its last `result`, and whether a newer one is `pending`."""
        served = self.served

        def context(account: Account) -> Context:
            # Health comes first, so that work which ends meanwhile makes the page load again.
            status = account_status(account)
            return {
                "status": status,
                "health": health_of(status, served),
                "job": served.job,
                **gather(account),
            }

        try:
            found, code = await self.read(context), 200
            if slow:
                found |= {"pending": not await briefly(slow.renew(), 0), "result": slow.latest}
        except FoldwiseError as error:
            found = {"problem": str(error), "health": Health("bad", "needs attention")}
            template, code = "failure", 503
        if template != "pulse":
            found["notice"], self.served.notice = self.served.notice, None
        page = TEMPLATES.get_template(f"{template or view}.html")
        html = page.render(found, view=view, name=self.served.name, names=self._names, link=self.link)
        return HTMLResponse(html, code)

    async def adjust(self, view: str, work: Callable[[Account], str]) -> Response:
        """For a change that needs no mailbox. `work` gives the notice to show."""
        try:
            self.served.notice = Notice(await asyncio.wrap_future(self.served.writer.submit(work)))
        except FoldwiseError as error:
            self.served.notice = Notice(str(error), failed=True)
        return self.back_to(view)

    async def change(self, view: str, label: str, work: Callable[[Account, Report], Notice]) -> Response:
        try:
            await briefly(self.served.change(label, work))
        except FoldwiseError as error:
            self.served.notice = Notice(str(error), failed=True)
        return self.back_to(view)

    def back_to(self, view: str) -> Response:
        return RedirectResponse(f"{view}?{self.query}", 303)

    @property
    def desk(self) -> ServedAccount:
        return self.served


Visit = PageRequest


async def briefly(future: Future[None], seconds: float = PATIENCE_SECONDS) -> bool:
    """Waits a little, and tells whether that was enough. If not, the work goes on."""
    if seconds:
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(future)), seconds)
    return future.done() and future.result() is None


def _whole(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,15}", text):
        raise HTTPException(400, "A whole number was expected.")
    return int(text)
