"""Every error as RFC 9457 problem details."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException
from starlette.types import Scope

from rxpulse_api.web.rendering import is_navigation
from rxpulse_api.web.slips import invalid_page, problem_page
from rxpulse_ml.errors import DamagedModelError, InvalidInputError, MissingExtraError, RxPulseError
from rxpulse_ml.text.repair import printable
from rxpulse_services.core.errors import BusyError, ConflictError, ForbiddenError, NotFoundError, StorageError
from rxpulse_services.core.questions import worded

MEDIA_TYPE = "application/problem+json"

_STATUSES: dict[type[RxPulseError], int] = {
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    InvalidInputError: 422,
    MissingExtraError: 422,
    BusyError: 429,
    DamagedModelError: 503,
    StorageError: 503,
}
_REMEDIES = {
    400: "The body could not be parsed. Send JSON in UTF-8, or a multipart form for a file.",
    404: "There is no such address. /docs lists them.",
    405: "This address does not take that method. /docs lists them.",
}
_REMEDIES_ON_PAGES = {
    400: "The form did not arrive whole. Send it again.",
    404: "There is no such page.",
    405: "This address only receives a form, and has no page to show.",
}
_FAULTS_SHOWN = 10


class Fault(BaseModel):
    loc: list[str | int]
    msg: str
    type: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    suggestions: list[str] | None = None
    errors: list[Fault] | None = None


def is_for_programs(path: str) -> bool:
    return path.startswith("/v1/") or path in ("/metrics", "/healthz", "/readyz")


def _is_for_a_person(request: Request) -> bool:
    return not is_for_programs(request.scope["path"]) and is_navigation(request)


def problem(
    scope: Scope, status: int, detail: str, headers: Mapping[str, str] | None = None, **more: Any
) -> Response:
    """A page for someone in the web app, and problem details for everyone else."""
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, **more)
    if _is_for_a_person(request := Request(scope)):
        shown = problem_page(request, status, detail, body.suggestions or ())
        shown.headers.update(headers or {})
        return shown
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def add_handlers(app: FastAPI) -> None:
    @app.exception_handler(RxPulseError)
    async def expected(request: Request, error: RxPulseError) -> Response:
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
        retry = {"Retry-After": "1"} if status == 429 else None
        detail = printable(worded(error, "rest" if is_for_programs(request.scope["path"]) else "page"))
        return problem(request.scope, status, detail, retry, suggestions=getattr(error, "suggestions", None))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        # The rejected input is left out: it may be a patient's text, and may not be valid JSON.
        faults = [
            Fault(
                loc=[part if isinstance(part, int) else printable(part)[:100] for part in fault["loc"]],
                msg=printable(fault["msg"]),
                type=fault["type"],
            )
            for fault in error.errors()[:_FAULTS_SHOWN]
        ]
        if _is_for_a_person(request):
            return invalid_page(request, [(fault.loc, fault.type, fault.msg) for fault in faults])
        detail = "; ".join(f"{'.'.join(map(str, fault.loc))}: {fault.msg}" for fault in faults)
        return problem(request.scope, 422, f"{detail}.", errors=faults)

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        remedies = _REMEDIES_ON_PAGES if _is_for_a_person(request) else _REMEDIES
        detail = remedies.get(error.status_code, error.detail)
        return problem(request.scope, error.status_code, detail, error.headers)

    @app.exception_handler(OperationalError)
    @app.exception_handler(PoolTimeoutError)
    async def unavailable(request: Request, error: Exception) -> Response:
        return problem(
            request.scope, 503, "The database is not available. Try again shortly.", {"Retry-After": "5"}
        )

    @app.exception_handler(Exception)
    async def unexpected(request: Request, error: Exception) -> Response:
        return problem(request.scope, 500, "The server failed. Its log has the cause.")
