"""A route's own scope and limits. The middleware needs them before a body is read, so before routing."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, TypeVar

from fastapi import APIRouter
from fastapi.routing import APIRoute
from starlette.routing import compile_path

from rxpulse_services.keys import Scope

MB = 2**20
ASSETS = "/docs/assets", "/static"

EndpointT = TypeVar("EndpointT", bound=Callable[..., Any])


@dataclass(frozen=True)
class Policy:
    """Decorates an endpoint. Without one, a GET needs a read key and anything else an admin's."""

    scope: Scope | Literal["open"] = "admin"
    body_bytes: int = MB
    upload: bool = False  # the body goes to the disk as it arrives
    probe: bool = False  # answered however busy the process is, and given up on sooner
    own_line: int = 0  # how many more may be in progress, since they wait in a line of their own

    def __call__(self, endpoint: EndpointT) -> EndpointT:
        vars(endpoint)["policy"] = self
        return endpoint


OPEN, READ, ADMIN = Policy("open"), Policy("read"), Policy()


class Policies:
    def __init__(self, routers: Iterable[tuple[str, APIRouter]]) -> None:
        """Each router with its prefix, in the order in which the app tries them."""
        self._routes: list[tuple[re.Pattern[str], APIRoute]] = [
            (compile_path(prefix + route.path)[0], route)
            for prefix, router in routers
            for route in router.routes
            if isinstance(route, APIRoute)
        ]
        self.of = lru_cache(maxsize=256)(self._find)

    def _find(self, method: str, path: str) -> Policy:
        if path in ("/docs", "/openapi.json") or path.startswith(tuple(f"{root}/" for root in ASSETS)):
            return OPEN
        usual = READ if method in ("GET", "HEAD") else ADMIN
        for pattern, route in self._routes:
            if method in (route.methods or ()) and pattern.match(path):
                return getattr(route.endpoint, "policy", usual)
        return usual
