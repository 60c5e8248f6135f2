"""One request: its account, its fields, and the ways of answering it."""

import asyncio
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, RedirectResponse, Response

from foldwise.app.accounts import Account
from foldwise.app.review.queue import count_waiting
from foldwise.app.status import account_status
from foldwise.errors import FoldwiseError
from foldwise.progress import Report
from foldwise.web.health import BROKEN, health_of
from foldwise.web.notices import Notice
from foldwise.web.rendering import TEMPLATES, VIEWS
from foldwise.web.served_account import ServedAccount
from foldwise.web.worker import Slow, T

PATIENCE_SECONDS = 2  # After this a change goes on behind the page, which shows its progress.
GLANCE_SECONDS = 0.3  # A view waits so long for a slow result before it shows the last one.
PASSING = ("view", "mail", "hold")  # Fields of an address that do not say what a view shows.

Context = dict[str, Any]


class PageRequest:
    def __init__(
        self, served: ServedAccount, names: Sequence[str], query: QueryParams, form: QueryParams
    ) -> None:
        self.served, self._names, self.query, self.form = served, names, query, form

    @property
    def view(self) -> str:
        """The one that a form was sent from, for forms that several views have."""
        view = self.query.get("view", VIEWS[0])
        if view not in VIEWS:
            raise HTTPException(404, "There is no such view.")
        return view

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

    def act(self, target: str, /, **fields: object) -> str:
        """A link that keeps this view's tab, search and page."""
        kept = {field: value for field, value in self.query.items() if field not in PASSING}
        return self.link(target, **kept | fields)

    async def read(self, look: Callable[[Account], T]) -> T:
        return await asyncio.wrap_future(self.served.reader.submit(look))

    async def edition(self) -> str:
        """An open view loads again when this is no longer the one that it was drawn from."""
        try:
            state = await self.read(self.served.edition)
        except FoldwiseError as error:
            state = str(error)
        return str(hash((state, *self._names)))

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
            status, waiting = account_status(account), count_waiting(account, time.time())
            shared = {"status": status, "health": health_of(status, served), "job": served.job}
            return {**shared, "waiting": waiting, **gather(account)}

        # Both come first: the view is then at least as new as they are, and what follows is a new edition.
        notice, served.notice = served.notice, None
        edition = await self.edition()
        try:
            found, code = await self.read(context), 200
            if slow:
                if not served.job:  # A long one changes the account all the time.
                    await self.read(slow.follow)
                found |= {"pending": not await briefly(slow.renew(), GLANCE_SECONDS), "result": slow.latest}
        except FoldwiseError as error:
            found, template, code = {"problem": str(error), "health": BROKEN}, "failure", 503
        found |= {
            "view": view,
            "name": served.name,
            "names": self._names,
            "notice": notice,
            "edition": edition,
        }
        page = TEMPLATES.get_template(f"{template or view}.html")
        return HTMLResponse(page.render(found, link=self.link, act=self.act), code)

    async def adjust(self, view: str, work: Callable[[Account], str]) -> Response:
        """For a change that needs no mailbox. `work` gives the notice to show."""
        try:
            await asyncio.wrap_future(self.served.adjust(work))
        except FoldwiseError as error:
            self.served.notice = Notice(str(error), failed=True)
        return self.back_to(view)

    async def change(
        self, view: str, label: str, work: Callable[[Account, Report], Notice], **meanwhile: object
    ) -> Response:
        """`meanwhile` changes the view's address if the work has to go on behind the page."""
        try:
            if not await briefly(self.served.change(label, work)):
                return self.back_to(view, **meanwhile)
        except FoldwiseError as error:
            self.served.notice = Notice(str(error), failed=True)
        return self.back_to(view)

    def back_to(self, view: str, **fields: object) -> Response:
        return RedirectResponse(self.act(view, **fields), 303)


async def briefly(future: Future[None], seconds: float = PATIENCE_SECONDS) -> bool:
    """Waits a little, and tells whether that was enough. If not, the work goes on."""
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(future)), seconds)
    return future.done() and future.result() is None


def _whole(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,15}", text):
        raise HTTPException(400, "A whole number was expected.")
    return int(text)
