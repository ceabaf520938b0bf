"""Answering with a file where a caller asks for one."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeVar

from fastapi import APIRouter, Depends, Request
from fastapi.responses import Response, StreamingResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from starlette.concurrency import iterate_in_threadpool
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.paging import EVERY_ROW, Paging
from rxpulse_services.tables.writing import MEDIA_TYPES, FileFormat, Table, encode, for_excel

T = TypeVar("T", bound=BaseModel)

DOWNLOADS = "/downloads"
# For a route's `responses`.
FILES: dict[int | str, dict[str, Any]] = {200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}}


class Downloadable(BaseModel):
    format: Literal["json", FileFormat] = Field("json", description="A file holds every row, without paging.")


class Listed(Downloadable, Paging):
    @property
    def page(self) -> tuple[int, str | None]:
        return (self.limit, self.cursor) if self.format == "json" else (EVERY_ROW, None)


def answer(result: T, query: Downloadable, name: str, as_table: Callable[[T], Table]) -> Response:
    if query.format == "json":
        return Response(result.model_dump_json(), media_type="application/json")
    return download(as_table(result), name, query.format)


def download(table: Table, name: str, file_format: FileFormat) -> StreamingResponse:
    """`name` is ours, never a caller's text."""
    headers = {"Content-Disposition": f'attachment; filename="{name}.{file_format}"'}
    response = _DelimitedResponse if file_format in ("csv", "tsv") else StreamingResponse
    return response(encode(table, file_format), media_type=MEDIA_TYPES[file_format], headers=headers)


def file_routes(routers: Iterable[APIRouter]) -> APIRouter:
    """A second address for each call that gives JSON or a file. A generated client expects one of the two."""
    twins = APIRouter(prefix=DOWNLOADS, tags=["downloads"])
    for route in (route for router in routers for route in router.routes if isinstance(route, APIRoute)):
        kinds = route.responses.get(200, {}).get("content", {})
        if MEDIA_TYPES["csv"] in kinds and (route.response_model or "application/json" in kinds):
            twins.get(
                route.path,
                name=f"download_{route.name}",
                description=route.description,
                dependencies=[Depends(_require_format)] if route.response_model else [],
                response_class=StreamingResponse,
                response_model=None,
                responses=route.responses,
            )(route.endpoint)
    return twins


async def _require_format(request: Request) -> None:
    if request.query_params.get("format") not in MEDIA_TYPES:
        raise InvalidInputError(f"Give format= one of: {', '.join(MEDIA_TYPES)}.")


class _DelimitedResponse(StreamingResponse):
    """A browser's download is bound for a spreadsheet. A program would read the mark into a heading."""

    def __init__(self, pieces: Iterator[bytes], media_type: str, headers: dict[str, str]) -> None:
        super().__init__(pieces, media_type=media_type, headers=headers | {"Vary": "Accept"})
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if "text/html" in Headers(scope=scope).get("accept", ""):
            self.body_iterator = iterate_in_threadpool(for_excel(self._pieces))
        await super().__call__(scope, receive, send)
