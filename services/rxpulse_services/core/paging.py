"""The shape of every list."""

import base64
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, NonNegativeInt, TypeAdapter
from pydantic_core import to_json

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.fields import Strict

DEFAULT_LIMIT = 100
MAX_LIMIT = 1000
EVERY_ROW = 10**9  # as a limit, for commands and files

T = TypeVar("T")

# The position in a list that is ordered by time.
TimeAndId = tuple[
    Annotated[AwareDatetime, Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))],
    Annotated[str, Field(pattern="^[0-9a-z_]+$")],
]


class Paging(Strict):
    limit: int = Field(DEFAULT_LIMIT, ge=1, le=MAX_LIMIT)
    cursor: str | None = Field(None, max_length=2000, description="The previous page's next_cursor.")


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None = None


def page_of(items: Sequence[T], limit: int, position: Callable[[T], Any]) -> Page[T]:
    """Cut a page from `items`, which holds one more than `limit` if the list goes on."""
    cursor = write_cursor(position(items[limit - 1])) if len(items) > limit else None
    return Page(items=list(items[:limit]), next_cursor=cursor)


def page_by_name(items: Sequence[T], name: Callable[[T], str], limit: int, cursor: str | None) -> Page[T]:
    """Page through a list that is short enough to hold whole."""
    after = read_cursor(cursor, str) if cursor else ""
    return page_of(sorted((item for item in items if name(item) > after), key=name), limit, name)


def page_by_rank(items: Sequence[T], limit: int, cursor: str | None) -> Page[T]:
    """Page through a short list that is in its order already."""
    start = read_cursor(cursor, NonNegativeInt) if cursor else 0
    return page_of(items[start:], limit, lambda _: start + limit)


def write_cursor(position: Any) -> str:
    return base64.urlsafe_b64encode(to_json(position)).decode()


def read_cursor(cursor: str, shape: Any) -> Any:
    try:
        return TypeAdapter(shape).validate_json(base64.urlsafe_b64decode(cursor))
    except ValueError:
        raise InvalidInputError("The cursor is not valid. Pass next_cursor exactly as given.") from None
