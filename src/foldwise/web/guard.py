"""Who may ask the page for what, and what a browser may do with the answer."""

import logging
import time

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foldwise.app.page_access import devices
from foldwise.app.page_access.public_url import LOOPBACK, PublicUrl
from foldwise.errors import FoldwiseError
from foldwise.web.device_names import device_name
from foldwise.web.guess_limit import GuessLimit
from foldwise.web.rendering import TEMPLATES

COOKIE = "foldwise"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With no-referrer, a form's Origin would be "null".
    "X-Content-Type-Options": "nosniff",
}
# Styles and icons are no secret: a refusal needs them, and a home screen fetches them without the cookie.
STATIC = Starlette(routes=[Mount("/static", StaticFiles(packages=[("foldwise.web", "static")]))])


class Refusal(Exception):
    def __init__(self, why: str, code: int = 403, *, needs_link: bool = False) -> None:
        self.why, self.code, self.needs_link = why, code, needs_link


class Guard:
    def __init__(self, app: ASGIApp, path: str, public: PublicUrl | None) -> None:
        """`app` has all its addresses under `path`, which strangers must not learn."""
        self._app, self._path, self._public = app, path, public
        self._root = public.path if public else ""
        self._guesses = GuessLimit()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {**HEADERS, "Cache-Control": "no-store"}  # Mail must not reach the browser's cache.

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(headers)
            await send(message)

        if not f"{scope['path']}/".startswith(
            f"{self._root}/"
        ):  # A proxy may strip its own part of the path.
            scope["path"] = self._root + scope["path"]
        request = Request(scope)
        _, static, name = scope["path"].partition("/static/")
        try:
            self._check_origin(request)
            if static:
                scope["path"], headers["Cache-Control"] = static + name, "no-cache"
            answer = STATIC if static else self._admit(request, headers)
        except Refusal as refusal:
            answer = self._page_of(refusal)
        except FoldwiseError as error:
            logging.getLogger(__name__).warning(error)  # It names files, which is not for a stranger.
            answer = self._page_of(Refusal("Foldwise cannot check who is signed in. Its log says why.", 503))
        await answer(scope, receive, send_guarded)

    def _check_origin(self, request: Request) -> None:
        host = request.headers.get("host", "")
        # Loopback has any port, because an SSH tunnel may use another. An unknown name may be a rebound one.
        origins = [f"http://{host}"] if LOOPBACK.fullmatch(host) else []
        if self._public and (origins or self._public.is_named_by(host)):
            origins.append(self._public.origin)  # Unless told otherwise, nginx names the host that it asks.
        if not origins:
            raise Refusal(
                "This page does not answer to that name. Behind a proxy, start Foldwise with --public-url,"
                " and have the proxy pass on the Host header."
            )
        reading = request.method in ("GET", "HEAD")
        if request.headers.get("origin", origins[0] if reading else None) not in origins:
            raise Refusal("This request did not come from the page itself.")

    def _admit(self, request: Request, headers: dict[str, str]) -> ASGIApp:
        """Adds the cookie to `headers`, if it is new or due to be renewed."""
        now, cookie = time.time(), request.cookies.get(COOKIE, "")
        # The refusal has a box for a whole link, since a page on a home screen has no address bar.
        token = request.query_params.get("token", "").rpartition("=")[2].strip()
        first_view = RedirectResponse(f"{self._path}/review", 303)
        client = request.client.host if request.client else ""
        device, may_guess = devices.find_device(cookie, now), self._guesses.allows(client, now)
        if token and may_guess and request.method == "GET":
            name = device_name(request.headers.get("user-agent", ""))
            if fresh := devices.sign_in(token, name, now, device):
                headers["Set-Cookie"] = self._cookie_header(fresh)
                return first_view
        if device:
            if devices.note_visit(device, now):
                headers["Set-Cookie"] = self._cookie_header(cookie)
            return self._app if request.scope["path"].rstrip("/").startswith(f"{self._path}/") else first_view
        if (token or cookie) and not may_guess:
            headers["Retry-After"] = str(GuessLimit.SECONDS)
            raise Refusal("Too many wrong links were tried. Wait a minute, then open yours again.", 429)
        if token or cookie:
            self._guesses.count(client, token + cookie, now)
        why = "This link has been used, or is too old." if token else "This browser is not signed in."
        raise Refusal(why, needs_link=True)

    def _cookie_header(self, cookie: str) -> str:
        carrier = Response()
        secure = bool(self._public and self._public.secure)
        # Only the holder of the name's certificate gets a Secure cookie, so it may go to the bare address.
        path = (self._root or "/") if secure else self._path
        carrier.set_cookie(COOKIE, cookie, devices.SIGN_IN_SECONDS, path=path, secure=secure, httponly=True)
        return carrier.headers["set-cookie"]

    def _page_of(self, refusal: Refusal) -> Response:
        page = TEMPLATES.get_template("sign_in.html").render(refusal=refusal, root=self._root)
        return HTMLResponse(page, refusal.code)
