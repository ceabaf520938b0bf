"""Who may call what. It runs before a body is read, so a stranger's upload costs nothing."""

from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from rxpulse_api.problems import problem
from rxpulse_services.keys import ApiKey, hash_secret, keys_by_hash
from rxpulse_services.recent import Recent
from rxpulse_services.store import Store

OPEN_PATHS = frozenset({"/", "/healthz", "/readyz", "/docs", "/openapi.json"})
DOCS_ASSETS = "/docs/assets"
# Every other call that is not a GET needs an admin key.
_READ_POSTS = frozenset(
    {"/v1/classify", "/v1/batch-score", "/v1/batch-score/files", "/v1/side-effects/extract"}
)
_FORWARDING = (b"forwarded", b"x-forwarded-", b"x-real-ip", b"via", b"cf-connecting-ip", b"true-client-ip")


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host or "").is_loopback
    return False


def needs_admin(method: str, path: str) -> bool:
    # A read key may cancel the jobs that it started; the service checks whose a job is.
    own_job = path.startswith("/v1/jobs/") and path.endswith("/cancel")
    return method not in ("GET", "HEAD") and not (method == "POST" and (path in _READ_POSTS or own_job))


class AccessControl:
    """Puts the caller's key, or None for a keyless local caller, into `request.state.key`."""

    def __init__(self, app: ASGIApp, store: Store, bound_host: str) -> None:
        self._app = app
        self._local_server = store.settings.embedded and is_loopback(bound_host)
        self._keys = Recent(partial(keys_by_hash, store))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not _is_open(scope["path"]):
            if (keys := self._keys.peek()) is None:
                keys = await run_in_threadpool(self._keys.get)
            if refusal := self._check(scope, keys):
                return await refusal(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check(self, scope: Scope, keys: dict[str, ApiKey]) -> Response | None:
        headers = Headers(scope=scope)
        state = scope.setdefault("state", {})
        if self._local_server and not keys and _came_directly(scope):
            state["key"] = None
            return _refuse_other_sites(headers)
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        secret = bearer.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
        key = state["key"] = keys.get(hash_secret(secret))
        if key is None or key.revoked_at:
            detail = "Send a valid key as `Authorization: Bearer KEY`. `rxpulse keys create NAME` makes one."
            return problem(401, detail, {"WWW-Authenticate": "Bearer"})
        if key.scope != "admin" and needs_admin(scope["method"], scope["path"]):
            return problem(403, "This call needs an admin key: `rxpulse keys create NAME --scope admin`.")
        return None


def _is_open(path: str) -> bool:
    return path in OPEN_PATHS or path.startswith(f"{DOCS_ASSETS}/")


def _came_directly(scope: Scope) -> bool:
    """Behind a proxy on this machine, the whole world arrives from loopback."""
    forwarded = any(name.startswith(_FORWARDING) for name, _ in scope["headers"])
    return not forwarded and is_loopback((scope.get("client") or [None])[0])


def _refuse_other_sites(headers: Headers) -> Response | None:
    """Any web page can make a browser call loopback, directly or by pointing its own name there."""
    host = headers.get("host", "").lower()
    try:
        local_host = is_loopback(urlsplit(f"//{host}").hostname) and "@" not in host
    except ValueError:
        local_host = False
    if not local_host:
        return problem(403, "Without a key, address this server as localhost or 127.0.0.1.")
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return problem(403, "Without a key, pages of other sites may not call this server.")
    return None
