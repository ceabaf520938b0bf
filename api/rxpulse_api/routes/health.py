"""Liveness, readiness and metrics."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from rxpulse_api.context import AppStore
from rxpulse_api.policy import Policy
from rxpulse_services.operations.health import readiness
from rxpulse_services.operations.metrics import render_metrics

router = APIRouter(tags=["health"])

# Not the routes' own threads, which slow calls may have used up. A stuck scrape must not delay readiness.
_READINESS_THREADS, _METRICS_THREADS = ThreadPoolExecutor(8), ThreadPoolExecutor(2)


class Readiness(BaseModel):
    ready: bool
    checks: dict[str, bool]


@router.get("/healthz")
@Policy("open", probe=True)
async def healthz() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz", responses={503: {"model": Readiness}})
@Policy("open", probe=True)
async def readyz(store: AppStore, request: Request, response: Response) -> Readiness:
    """The database, the production model and, if there is one, the broker all work."""
    checks = await asyncio.wrap_future(_READINESS_THREADS.submit(readiness, store, request.app.state.models))
    response.status_code = 200 if all(checks.values()) else 503
    return Readiness(ready=all(checks.values()), checks=checks)


@router.get("/metrics", response_class=PlainTextResponse)
@Policy("read", probe=True)
async def metrics(store: AppStore, request: Request) -> Response:
    """For Prometheus. Every process that shares the data folder gives the same totals, so scrape one."""
    text = await asyncio.wrap_future(
        _METRICS_THREADS.submit(render_metrics, store, request.app.state.counters)
    )
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")
