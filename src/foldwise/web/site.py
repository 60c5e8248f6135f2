"""The page's addresses. All lie at one level, so every link can be relative."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from foldwise.errors import FoldwiseError
from foldwise.web.page_request import PageRequest, briefly
from foldwise.web.served_account import ServedAccount
from foldwise.web.views import folders, history, outlook, review, series

LARGEST_FORM = 64 * 1024
VIEWS = ("review", "history", "folders", "outlook")

Handler = Callable[[PageRequest], Awaitable[Response]]


async def health(request: PageRequest) -> Response:
    return await request.show(_view_of(request), lambda account: {}, "pulse")


async def check(request: PageRequest) -> Response:
    with suppress(FoldwiseError):  # The view says so if the account cannot be opened.
        await briefly(request.served.check())
    return request.back_to(_view_of(request))


READS: dict[str, Handler] = {
    "review": review.show,
    "preview": review.preview,
    "series": series.show,
    "history": history.show,
    "folders": folders.show,
    "outlook": outlook.show,
    "health": health,
}
CHANGES: dict[str, Handler] = {
    "answer": review.answer,
    "take-back": review.take_back,
    "gather": series.gather,
    "undo": history.undo_moves,
    "correct": history.correct,
    "budget": folders.change_budget,
    "mode": folders.change_mode,
    "add-rule": folders.new_rule,
    "drop-rule": folders.old_rule,
    "silence": outlook.silence,
    "check": check,
}


def make_site(accounts: Mapping[str, ServedAccount], path: str) -> Starlette:
    names = list(accounts)

    def route(address: str, handler: Handler, method: str) -> Route:
        async def endpoint(request: Request) -> Response:
            served = accounts.get(request.query_params.get("account", names[0]))
            if not served:
                raise HTTPException(404, "This page serves no account of that name.")
            return await handler(PageRequest(served, names, request.query_params, await _form_of(request)))

        return Route(f"/{address}", endpoint, methods=[method])

    routes = [
        *(route(address, handler, "GET") for address, handler in READS.items()),
        *(route(address, handler, "POST") for address, handler in CHANGES.items()),
        Mount("/static", StaticFiles(packages=[("foldwise.web", "static")])),
    ]
    return Starlette(routes=[Mount(path, routes=routes)])


async def _form_of(request: Request) -> QueryParams:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_FORM:
            raise HTTPException(413, f"A form may hold {LARGEST_FORM // 1024} KB at most.")
    return QueryParams(body)


def _view_of(request: PageRequest) -> str:
    view = request.query.get("view", VIEWS[0])
    if view not in VIEWS:
        raise HTTPException(404, "There is no such view.")
    return view
