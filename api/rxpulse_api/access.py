"""Who may call what. It runs before a body is read, so a stranger's upload costs nothing."""

import asyncio
from contextlib import suppress
from functools import lru_cache, partial
from ipaddress import ip_address
from urllib.parse import quote, urlsplit

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from rxpulse_api.problems import is_for_programs, problem
from rxpulse_api.web.rendering import link, see
from rxpulse_services.db.cache import Recent
from rxpulse_services.db.store import Store
from rxpulse_services.keys import ApiKey, credentials, hash_secret, session_name

OPEN_PATHS = frozenset({"/healthz", "/readyz", "/docs", "/openapi.json", "/sign-in"})
DOCS_ASSETS = "/docs/assets"
SESSION_COOKIE = "rxpulse_session"
# Every other call that is not a GET needs an admin key.
_READ_POSTS = frozenset(
    {
        "/v1/classify",
        "/v1/batch-score",
        "/v1/batch-score/files",
        "/v1/side-effects/extract",
        "/try",
        "/try/file",
        "/sign-out",
    }
)
_FORWARDING = (b"forwarded", b"x-forwarded-", b"x-real-ip", b"via", b"cf-connecting-ip", b"true-client-ip")


@lru_cache(maxsize=64)
def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host or "").is_loopback
    return False


def needs_admin(method: str, path: str) -> bool:
    # A read key may cancel the jobs that it started; the service checks whose a job is.
    own_job = path.startswith(("/v1/jobs/", "/jobs/")) and path.endswith("/cancel")
    return method not in ("GET", "HEAD") and not (method == "POST" and (path in _READ_POSTS or own_job))


class AccessControl:
    """Puts the caller's key, or None for a keyless local caller, into `request.state.key`."""

    def __init__(self, app: ASGIApp, store: Store, bound_host: str) -> None:
        self._app = app
        self._local_server = store.settings.embedded and is_loopback(bound_host)
        self._keys = Recent(partial(credentials, store))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            if _is_open(scope["path"]):
                refusal = _refuse_forged_form(scope) if scope["path"] == "/sign-in" else None
            else:
                if (keys := self._keys.peek()) is None:
                    keys = await asyncio.to_thread(self._keys.get)
                refusal = self._check(scope, keys)
            if refusal:
                return await refusal(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check(self, scope: Scope, keys: dict[str, ApiKey]) -> Response | None:
        headers, state = Headers(scope=scope), scope["state"]
        if self._local_server and not keys and _came_directly(scope):
            state["key"] = None
            return _refuse_other_sites(scope, headers)
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        secret = bearer.strip() if scheme.lower() == "bearer" else headers.get("x-api-key")
        key = keys.get(
            hash_secret(secret) if secret else session_name(Request(scope).cookies.get(SESSION_COOKIE, ""))
        )
        if key is None or key.revoked_at:
            return _ask_for_key(scope)
        state["key"] = key
        if key.scope != "admin" and needs_admin(scope["method"], scope["path"]):
            return problem(
                scope, 403, "This call needs an admin key: `rxpulse keys create NAME --scope admin`."
            )
        return None if secret else _refuse_forged_form(scope)


def _is_open(path: str) -> bool:
    return path in OPEN_PATHS or path.startswith((f"{DOCS_ASSETS}/", "/static/"))


def _ask_for_key(scope: Scope) -> Response:
    if is_for_programs(scope["path"]):
        detail = "Send a valid key as `Authorization: Bearer KEY`. `rxpulse keys create NAME` makes one."
        return problem(scope, 401, detail, {"WWW-Authenticate": "Bearer"})
    wanted = f"{quote(scope['path'])}?{scope['query_string'].decode('latin-1')}".removesuffix("?")
    return see(link("/sign-in", then=wanted if scope["method"] == "GET" else None))


def _refuse_forged_form(scope: Scope) -> Response | None:
    """A browser sends its cookie whoever asks, but no page can make it lie about who is asking."""
    headers = Headers(scope=scope)
    if site := headers.get("sec-fetch-site"):
        own = site == "same-origin"
    else:  # browsers leave that header out on plain HTTP
        own = headers.get("origin", "").partition("://")[2] == headers.get("host")
    if own or scope["method"] in ("GET", "HEAD"):
        return None
    return problem(
        scope, 403, "This form did not come from RxPulse's own pages. Open the page and send it again."
    )


def _came_directly(scope: Scope) -> bool:
    """Behind a proxy on this machine, the whole world arrives from loopback."""
    forwarded = any(name.startswith(_FORWARDING) for name, _ in scope["headers"])
    return not forwarded and is_loopback((scope.get("client") or [None])[0])


def _refuse_other_sites(scope: Scope, headers: Headers) -> Response | None:
    """Any web page can make a browser call loopback, directly or by pointing its own name there."""
    host = headers.get("host", "").lower()
    try:
        local_host = is_loopback(urlsplit(f"//{host}").hostname) and "@" not in host
    except ValueError:
        local_host = False
    if not local_host:
        return problem(scope, 403, "Without a key, address this server as localhost or 127.0.0.1.")
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return problem(scope, 403, "Without a key, pages of other sites may not call this server.")
    return None
