"""The record of imports: every file, scrape and day of pushes, with its options and counts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from rxpulse_ml.text.values import plain
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.paging import DEFAULT_LIMIT, Page, page_of, read_cursor
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.imports import import_listings, imports
from rxpulse_services.names.listings import Listing, ensure_listings
from rxpulse_services.reviews.identity import Place

Kind = Literal["file", "scrape", "push", "earlier"]
State = Literal["unfinished", "finished", "undoing"]

MAX_IMPORT_ID = 2**31 - 1
_COUNTS = ("added", "already_known", "updated", "rejected")


class Import(BaseModel):
    """The counts are those of its own time: rows = added + already_known + rejected."""

    id: int
    kind: Kind = Field(
        description="A `push` holds what one source added and edited in a day. "
        "`earlier` stands for what was stored before imports were recorded."
    )
    name: str = Field(description="The file's name, the drug that was scraped, or the source that pushed.")
    options: dict[str, Any]
    state: State = Field(description="One that was interrupted is completed by the same command.")
    rows: int
    added: int
    already_known: int
    updated: int = Field(description="Those of the known reviews that it edited.")
    rejected: int
    created_at: datetime

    @property
    def shown_options(self) -> str:
        return plain(self.options) if self.options else ""


@dataclass(frozen=True)
class NewImport:
    kind: Kind
    name: str
    options: dict[str, Any] = field(default_factory=dict)
    content: str | None = None  # the same for each try at one table
    own_ids: bool = True  # False if a review's id may be just the number of its row
    dataset: Listing | None = None


def list_imports(store: Store, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[Import]:
    """Newest first."""
    query = select(imports).order_by(imports.c.id.desc()).limit(limit + 1)
    if cursor:
        query = query.where(imports.c.id < read_cursor(cursor, Annotated[int, Field(ge=0, le=MAX_IMPORT_ID)]))
    with store.read() as connection:
        return page_of([*map(_described, connection.execute(query))], limit, lambda found: found.id)


def get_import(store: Store, import_id: int) -> Import:
    with store.read() as connection:
        query = select(imports).where(imports.c.id == import_id)
        entry = connection.execute(query).first() if 0 < import_id <= MAX_IMPORT_ID else None
    if entry is None:
        raise NotFoundError(f"There is no import {import_id}. It may have been undone already.")
    return _described(entry)


def tries_at(connection: Connection, content: str) -> list[Import]:
    query = select(imports).where(imports.c.content == content).order_by(imports.c.id)
    return [*map(_described, connection.execute(query))]


def add_import(connection: Connection, new: NewImport, state: State, dataset_id: int | None = None) -> int:
    """Needs the corpus lock."""
    statement = imports.insert().values(
        kind=new.kind,
        name=new.name,
        options=new.options,
        content=new.content,
        own_ids=new.own_ids,
        dataset_id=dataset_id,
        state=state,
        created_at=now(),
        **dict.fromkeys(_COUNTS, 0),
    )
    return int(connection.execute(statement.returning(imports.c.id)).scalar_one())


def enter_listings(connection: Connection, import_id: int, wanted: Mapping[str, Listing]) -> dict[str, Place]:
    """Make the listings, and note that the import uses them. Needs the corpus lock."""
    places = {key: Place(*place) for key, place in ensure_listings(connection, wanted).items()}
    if used := [
        {"import_id": import_id, "listing_id": places[key].listing_id, "name": listing.name}
        for key, listing in wanted.items()
    ]:
        connection.execute(upsert(connection, import_listings).on_conflict_do_nothing(), used)
    return places


def _described(entry: Any) -> Import:
    rows = entry.added + entry.already_known + entry.rejected
    return Import.model_validate({**entry._mapping, "rows": rows})
