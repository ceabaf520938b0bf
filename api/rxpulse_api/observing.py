"""An id, a log line and a timing for every request."""

import logging
import re
import secrets
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rxpulse_services.core.logs import log_context
from rxpulse_services.operations.counters import Counters

_USABLE_ID = re.compile(rb"[\w.:-]{1,100}")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "DELETE"})

log = logging.getLogger("rxpulse_api.request")


class Observing:
    def __init__(self, app: ASGIApp, counters: Counters) -> None:
        self._app, self._counters = app, counters

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = next((value for name, value in scope["headers"] if name == b"x-request-id"), b"")
        request_id = given.decode() if _USABLE_ID.fullmatch(given) else secrets.token_hex(8)
        log_context.set({"request_id": request_id})
        scope.setdefault("state", {})
        started, status = time.perf_counter(), 500

        async def tagged(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            return await self._app(scope, receive, tagged)
        finally:
            # The route's pattern, because a real address may hold a caller's words and has no end of values.
            route = _route_of(scope)
            method, seconds = (
                scope["method"] if scope["method"] in _METHODS else "other",
                time.perf_counter() - started,
            )
            self._counters.time_request(method, route, status, seconds)
            log.info("%s %s answered %d in %.1f ms.", method, route, status, 1000 * seconds)


def _route_of(scope: Scope) -> str:
    pattern: str = getattr(scope.get("route"), "path_format", "other")
    return (
        f"/v1{pattern}"
        if scope["path"].startswith("/v1/") and pattern[0] == "/" and pattern[:4] != "/v1/"
        else pattern
    )
