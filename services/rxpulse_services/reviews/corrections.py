"""An admin's word that a finding is wrong. It holds for every later reading of the review."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.paging import DEFAULT_LIMIT, Page, page_of, read_cursor
from rxpulse_services.db.blocks import touch
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.analysis import corrections
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.reviews import reviews
from rxpulse_services.facts.adverts import NOT_ERASED
from rxpulse_services.readers.stored import findings_of
from rxpulse_services.readers.terms import kind_named, values_named


class Correction(BaseModel):
    review_id: int
    kind: str
    value: str
    created_at: datetime


def correct_finding(store: Store, review_id: int, kind: str, value: str, *, wrong: bool = True) -> None:
    """Stop counting one finding of a review; or with `wrong=False`, count it again. Repeating is harmless."""
    named = kind_named(kind)
    own = corrections.c.review_id == review_id, corrections.c.kind == named.name
    with store.write() as connection:
        stored = select(reviews.c.id).where(reviews.c.id == review_id, NOT_ERASED)
        if not 0 < review_id <= lock_corpus(connection) or not connection.scalar(stored):
            raise NotFoundError(f"There is no review {review_id}.")
        read = findings_of(connection, [review_id]).get(review_id)
        counted = (
            {finding.value for finding in read.findings if finding.kind == named.name} if read else set()
        )
        marked = set(connection.scalars(select(corrections.c.value).where(*own)))
        present = counted | marked
        if not (meant := {value} & present or present.intersection(values_named(named, value, present))):
            has = f"It has: {', '.join(sorted(present))}." if present else "It has none of that kind."
            raise NotFoundError(f"Review {review_id} has no {named.name} {value!r}. {has}")
        if named.otherwise in meant:
            raise InvalidInputError(f"{named.otherwise!r} is what a wrong {named.name} becomes already.")
        if not wrong:
            connection.execute(corrections.delete().where(*own, corrections.c.value.in_(meant)))
        for each in meant - marked if wrong else ():
            row = {"review_id": review_id, "kind": named.name, "value": each, "created_at": now()}
            connection.execute(corrections.insert().values(row))
        touch(connection, [review_id])


def list_corrections(store: Store, limit: int = DEFAULT_LIMIT, cursor: str | None = None) -> Page[Correction]:
    """Newest first."""
    start = read_cursor(cursor, Annotated[int, Field(ge=0, lt=2**31)]) if cursor else 0
    query = select(corrections).order_by(corrections.c.created_at.desc(), *corrections.primary_key)
    with store.read() as connection:
        rows = connection.execute(query.offset(start).limit(limit + 1)).mappings()
        return page_of([*map(Correction.model_validate, rows)], limit, lambda _: start + limit)
