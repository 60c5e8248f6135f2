"""The daemon's HTTP API."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from urllib.parse import quote

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from foldwise.app.accounts import NoSuchAccount
from foldwise.durations import DAY
from foldwise.errors import FoldwiseError
from foldwise.mail.limits import READ_BYTES, Unreadable
from foldwise.provider.access import Access
from foldwise.provider.account_queue import Overloaded
from foldwise.provider.daemon import Daemon
from foldwise.provider.events import Event, Refused, account_in, only, parse_query
from foldwise.store.files import Busy

LARGEST_BODY = 32 << 20
BODY_SECONDS = 10
LONGEST_WINDOW_DAYS = 90
STATUSES = ((NoSuchAccount, 404), (Unreadable, 422), (Overloaded, 503), (Busy, 503), (Refused, 400))

Fields = dict[str, str]
Handler = Callable[[Request, Fields], Awaitable[Response]]


class Api:
    def __init__(self, daemon: Daemon, access: Access) -> None:
        self._daemon, self._access = daemon, access

    def application(self) -> Starlette:
        routes = [
            self._route("POST", "/classify", self._classify),
            self._route("POST", "/learn", self._learn),
            self._route("GET", "/outlook", self._outlook),
            self._route("DELETE", "/account", self._erase),
            self._route("GET", "/metrics", self._metrics),
            Route("/health", _health),
        ]
        return Starlette(routes=routes, exception_handlers={HTTPException: lambda _, error: _failure(error)})

    async def _classify(self, request: Request, fields: Fields) -> Response:
        only(fields, "receipt", "has")
        name, receipt = account_in(fields), fields.get("receipt", "")
        existing = fields.get("has", "").split(",")
        verdict = await self._daemon.classify(name, await self._message(request, name), receipt, existing)
        folder = {"Foldwise-Folder": quote(verdict.folder)} if verdict.filed else None
        return Response(None, 204, folder) if receipt else JSONResponse(verdict.as_json(), headers=folder)

    async def _learn(self, request: Request, fields: Fields) -> Response:
        event = Event.of(fields, time.time())
        await self._daemon.learn(event, await self._message(request, event.account))
        return Response(status_code=204)

    async def _outlook(self, request: Request, fields: Fields) -> Response:
        only(fields, "days")
        days = fields.get("days", "3")
        if days not in map(str, range(1, LONGEST_WINDOW_DAYS + 1)):
            raise Refused(f"The parameter 'days' must be a whole number from 1 to {LONGEST_WINDOW_DAYS}.")
        return JSONResponse(await self._daemon.outlook(account_in(fields), int(days) * DAY))

    async def _erase(self, request: Request, fields: Fields) -> Response:
        only(fields)
        await self._daemon.erase(account_in(fields))
        return Response(status_code=204)

    async def _metrics(self, request: Request, fields: Fields) -> Response:
        if fields:
            raise Refused("The metrics take no parameter.")
        return Response(generate_latest(self._daemon.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def _message(self, request: Request, name: str) -> bytes:
        """Keeps only as much as is ever read of a message."""
        too_large = HTTPException(413, f"Send {LARGEST_BODY >> 20} MB at most; the first 128 KB are enough.")
        if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
            raise too_large
        self._daemon.queue.check_room(name)
        start, size = b"", 0
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for chunk in request.stream():
                    if (size := size + len(chunk)) > LARGEST_BODY:
                        raise too_large
                    start += chunk[: READ_BYTES - len(start)]
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"The message did not come within {BODY_SECONDS} seconds.") from None
        return start

    def _route(self, method: str, path: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            started = time.perf_counter()
            try:
                response = await handler(request, self._permitted_fields(request))
            except (FoldwiseError, HTTPException) as error:
                response = _failure(error)
            seconds = time.perf_counter() - started
            self._daemon.metrics.requests.labels(path, response.status_code).observe(seconds)
            return response

        return Route(path, endpoint, methods=[method])

    def _permitted_fields(self, request: Request) -> Fields:
        if not self._access.accepts(request.headers.get("authorization", "")):
            advice = "Send the token as: Authorization: Bearer TOKEN"
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        fields = parse_query(request.scope["query_string"])
        if not self._access.lets(request.scope["state"].get("uid"), fields.get("account", "")):
            raise HTTPException(403, "You may speak only for the account of your own login name.")
        return fields


async def _health(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


def _failure(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        # Closing spares us the rest of a body that nobody will read.
        headers = {**(error.headers or {}), "Connection": "close"}
        return JSONResponse({"error": error.detail}, error.status_code, headers)
    status = next((status for kind, status in STATUSES if isinstance(error, kind)), 500)
    # The usual message lists the other accounts.
    text = "There is no such account." if isinstance(error, NoSuchAccount) else str(error)
    return JSONResponse({"error": text}, status, {"Retry-After": "1"} if status == 503 else None)
