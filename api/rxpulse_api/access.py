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

from rxpulse_api.policy import Policies
from rxpulse_api.problems import is_for_programs, problem
from rxpulse_api.web.rendering import link, see
from rxpulse_services.db.cache import Recent
from rxpulse_services.db.store import Store
from rxpulse_services.keys import ApiKey, credentials, hash_secret, session_name

SESSION_COOKIE = "rxpulse_session"
_FORWARDING = (b"forwarded", b"x-forwarded-", b"x-real-ip", b"via", b"cf-connecting-ip", b"true-client-ip")


@lru_cache(maxsize=64)
def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host or "").is_loopback
    return False


class AccessControl:
    """Puts the caller's key (None if keyless and local) into `request.state`, with the route's policy."""

    def __init__(self, app: ASGIApp, store: Store, bound_host: str, policies: Policies) -> None:
        self._app, self._policies = app, policies
        self._local_server = store.settings.embedded and is_loopback(bound_host)
        self._keys = Recent(partial(credentials, store))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            policy = scope["state"]["policy"] = self._policies.of(scope["method"], scope["path"])
            if policy.scope == "open":
                refusal = _refuse_forged_form(scope)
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
        if not key.may(needed := state["policy"].scope):
            kind = "an admin" if needed == "admin" else f"a {needed}"
            remedy = f"`rxpulse keys create NAME --scope {needed}`"
            return problem(scope, 403, f"This call needs {kind} key: {remedy}.")
        return None if secret else _refuse_forged_form(scope)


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
