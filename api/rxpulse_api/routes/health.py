"""Liveness, readiness and metrics."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from rxpulse_api.context import AppStore
from rxpulse_api.policy import Policy
from rxpulse_services.operations.health import readiness
from rxpulse_services.operations.metrics import render_metrics

router = APIRouter(tags=["health"])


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
def readyz(store: AppStore, request: Request, response: Response) -> Readiness:
    """The database, the production model and, if there is one, the broker all work."""
    checks = readiness(store, request.app.state.models)
    response.status_code = 200 if all(checks.values()) else 503
    return Readiness(ready=all(checks.values()), checks=checks)


@router.get("/metrics", response_class=PlainTextResponse)
@Policy("read", probe=True)
def metrics(store: AppStore) -> Response:
    """For Prometheus. Every process that shares the data folder gives the same totals, so scrape one."""
    return PlainTextResponse(render_metrics(store), media_type="text/plain; version=0.0.4")
