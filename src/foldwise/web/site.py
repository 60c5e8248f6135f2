"""The page's addresses. All lie at one level, so every link can be relative."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route

from foldwise.app.accounts import NO_ACCOUNT_YET
from foldwise.errors import FoldwiseError
from foldwise.web.page_request import PageRequest, briefly
from foldwise.web.rendering import refusal_page
from foldwise.web.served_account import ServedAccount
from foldwise.web.views import folders, history, outlook, review, rules, tidy

LARGEST_FORM = 64 * 1024

Handler = Callable[[PageRequest], Awaitable[Response]]


async def edition(request: PageRequest) -> Response:
    return PlainTextResponse(await request.edition())


async def check(request: PageRequest) -> Response:
    with suppress(FoldwiseError):  # The view says so if the account cannot be opened.
        await briefly(request.served.check())
    return request.back_to(request.view)


READS: dict[str, Handler] = {
    "review": review.show,
    "preview": review.preview,
    "tidy": tidy.show,
    "history": history.show,
    "folders": folders.show,
    "rule": rules.show,
    "outlook": outlook.show,
    "edition": edition,
}
CHANGES: dict[str, Handler] = {
    "answer": review.answer,
    "take-back": review.take_back,
    "sort": review.sort_now,
    "plan": tidy.edit,
    "confirm": tidy.confirm,
    "undo-tidy": tidy.undo,
    "undo": history.undo_moves,
    "correct": history.correct,
    "budget": folders.change_budget,
    "tray-budget": folders.change_tray_budget,
    "mode": folders.change_mode,
    "add-rule": rules.add,
    "drop-rule": rules.drop,
    "silence": outlook.silence,
    "check": check,
}


def make_site(accounts: Mapping[str, ServedAccount], path: str) -> Starlette:
    """`accounts` may change while it serves."""

    def route(address: str, handler: Handler, method: str) -> Route:
        async def endpoint(request: Request) -> Response:
            names = list(accounts)
            name = request.query_params.get("account") or next(iter(names), "")
            if not (served := accounts.get(name)):
                raise HTTPException(
                    404, f"There is no account called {name} here." if name else NO_ACCOUNT_YET
                )
            return await handler(PageRequest(served, names, request.query_params, await _form_of(request)))

        return Route(f"/{address}", endpoint, methods=[method])

    def refuse(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        return refusal_page(error.detail, error.status_code, path, list(accounts))

    routes = [
        *(route(address, handler, "GET") for address, handler in READS.items()),
        *(route(address, handler, "POST") for address, handler in CHANGES.items()),
    ]
    return Starlette(routes=[Mount(path, routes=routes)], exception_handlers={HTTPException: refuse})


async def _form_of(request: Request) -> QueryParams:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_FORM:
            raise HTTPException(413, f"A form may hold {LARGEST_FORM // 1024} KB at most.")
    return QueryParams(body)
