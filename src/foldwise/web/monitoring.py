"""`/health` and `/metrics` for `watch`. They tell nothing of the mail, so they ask for no sign-in."""

import time

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from foldwise.app.health import find_problems
from foldwise.app.metrics import CommonMetrics


def make_monitoring(names: tuple[str, ...], metrics: CommonMetrics) -> Starlette:
    def health(request: Request) -> Response:
        started = time.perf_counter()
        problems = find_problems(names, time.time())
        answer = JSONResponse({"status": "trouble" if problems else "ok"}, 503 if problems else 200)
        metrics.requests.labels("/health", answer.status_code).observe(time.perf_counter() - started)
        return answer

    def show_metrics(request: Request) -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return Starlette(routes=[Route("/health", health), Route("/metrics", show_metrics)])
