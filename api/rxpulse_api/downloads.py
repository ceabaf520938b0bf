"""Answering with a file where a caller asks for one."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from fastapi.responses import Response, StreamingResponse
from pydantic import BaseModel, Field

from rxpulse_services.core.paging import EVERY_ROW, Paging
from rxpulse_services.tables.writing import MEDIA_TYPES, FileFormat, Table, encode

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
    return StreamingResponse(encode(table, file_format), media_type=MEDIA_TYPES[file_format], headers=headers)
