"""Answering with a file where a caller asks for one."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeVar

from fastapi.responses import Response, StreamingResponse
from pydantic import BaseModel, Field
from starlette.concurrency import iterate_in_threadpool
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from rxpulse_services.core.paging import EVERY_ROW, Paging
from rxpulse_services.tables.writing import MEDIA_TYPES, FileFormat, Table, encode, for_excel

T = TypeVar("T", bound=BaseModel)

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


class _DelimitedResponse(StreamingResponse):
    """A browser's download is bound for a spreadsheet. A program would read the mark into a heading."""

    def __init__(self, pieces: Iterator[bytes], media_type: str, headers: dict[str, str]) -> None:
        super().__init__(pieces, media_type=media_type, headers=headers | {"Vary": "Accept"})
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if "text/html" in Headers(scope=scope).get("accept", ""):
            self.body_iterator = iterate_in_threadpool(for_excel(self._pieces))
        await super().__call__(scope, receive, send)
