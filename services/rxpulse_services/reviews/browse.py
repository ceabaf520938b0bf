"""Listing the reviews behind a drug's numbers."""

import datetime
import json
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import RowMapping, select

from rxpulse_ml.labels import ASPECTS, LABELS, Aspect, Label
from rxpulse_services.core.paging import DEFAULT_LIMIT, Page, page_of, read_cursor
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import links_with_listings, review_listings, reviews
from rxpulse_services.facts.adverts import NOT_ERASED
from rxpulse_services.facts.building import STATUSES
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.names.subjects import AnsweredSubject
from rxpulse_services.readers.stored import ReviewFindings, findings_of, read_corrections
from rxpulse_services.reviews.filters import Filters, Flag
from rxpulse_services.reviews.notice import notice_for
from rxpulse_services.reviews.selection import Selection, select_subject

_Position = tuple[datetime.date | None, Annotated[int, Field(ge=0, lt=2**31)]]
_FETCHED_AT_ONCE = 2000


class SideEffectSpan(BaseModel):
    start: int
    end: int
    concept: str


class ListedFinding(BaseModel):
    kind: str = Field(description="Also the name of the filter that selects it.")
    value: str
    start: int = Field(description="Equal to `end` where no words stand for the finding.")
    end: int
    confidence: float | None
    detail: str | None = Field(description="For a switch, its reason.")


class WrongFinding(BaseModel):
    kind: str
    value: str


class ListedReview(BaseModel):
    id: int
    source: str
    source_id: str | None = Field(description="The review's own id at its source.")
    products: list[str] = Field(description="Every name that it was listed under.")
    text: str
    date: datetime.date | None
    posted_at: datetime.datetime | None = Field(exclude=True)
    condition: str | None
    age: str | None
    sex: str | None
    role: str | None
    time_on_drug: str | None
    helpful_votes: int | None
    fields: dict[str, str] = Field(description="The columns that its import was told to keep.")
    ratings: dict[Aspect, int]
    scale: int | None = Field(description="The highest rating possible: 5 or 10.")
    probabilities: dict[Aspect, dict[Label, float]] = Field(description="Empty if the text has no score.")
    model: str | None = Field(description="The version that gave the probabilities.")
    side_effects: list[SideEffectSpan] = Field(description="Those that the writer had.")
    findings: list[ListedFinding]
    read_for: list[str] = Field(description="The kinds of finding looked for. Empty until it is analysed.")
    corrections: list[WrongFinding] = Field(description="The findings that an admin has marked as wrong.")
    flag: Flag | None = Field(description="Why it is not counted. A repost may count under another drug.")


class ReviewPage(Page[ListedReview]):
    total: int
    notice: str
    subject: AnsweredSubject | None = None


def list_reviews(
    store: Store,
    name: str,
    filters: Filters | None = None,
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> ReviewPage:
    return page_of_selection(select_subject(store, name, filters), limit, cursor)


def page_of_selection(selection: Selection, limit: int, cursor: str | None = None) -> ReviewPage:
    store, flag = selection.pool.store, selection.filters.flagged
    page = review_page(store, selection.facts, selection.ids, flag, limit, cursor)
    page.subject = selection.subject.answered() if selection.subject.drugs else None
    return page


def review_page(
    store: Store, facts: Facts, ids: Ids, flag: Flag | None, limit: int, cursor: str | None
) -> ReviewPage:
    """Newest first, with undated reviews last."""
    remaining = ids
    if cursor:
        day, id_ = read_cursor(cursor, _Position)
        remaining = ids[facts.ages(ids) < ((day.toordinal() if day else 0) << 32 | id_)]
    items = list(load_reviews(store, facts, facts.newest_first(remaining, limit + 1), flag))
    page = page_of(items, limit, lambda review: (review.date, review.id))
    return ReviewPage(**dict(page), total=len(ids), notice=notice_for(facts, ids))


def load_reviews(store: Store, facts: Facts, ids: Ids, flag: Flag | None = None) -> Iterator[ListedReview]:
    """In the order given. No connection is held while the caller works, however slowly it reads."""
    query = select(reviews).where(NOT_ERASED)
    names = select(review_listings.c.review_id, listings.c.name).select_from(links_with_listings)
    for start in range(0, len(ids), _FETCHED_AT_ONCE):
        part = ids[start : start + _FETCHED_AT_ONCE].tolist()
        products: dict[int, set[str]] = {id_: set() for id_ in part}
        with store.read_one_moment() as connection:
            found = connection.execute(query.where(is_one_of(connection, reviews.c.id, part)))
            rows = {row["id"]: row for row in found.mappings()}
            read = findings_of(connection, part)
            marked = read_corrections(connection, partial(is_one_of, connection, values=part))
            linked = is_one_of(connection, review_listings.c.review_id, part)
            for id_, name in connection.execute(names.where(linked, listings.c.drug.is_not(None))):
                products[id_].add(name)
        chances = (
            facts["probabilities"][part].astype(np.float64).round(6).reshape(-1, len(ASPECTS), len(LABELS))
        )
        for id_, by_aspect in zip(part, chances.tolist(), strict=True):
            if id_ in rows:
                more = {"products": sorted(products[id_]), "flag": flag}
                yield _listed(
                    rows[id_], facts, by_aspect, more | _findings(read.get(id_), marked.get(id_, []))
                )


def _findings(read: ReviewFindings | None, marks: list[tuple[str, str]]) -> dict[str, Any]:
    kinds, found = read or ([], [])
    effects = [{"start": f.start, "end": f.end, "concept": f.value} for f in found if f.kind == "side_effect"]
    return {
        "read_for": kinds,
        "findings": [f._asdict() for f in found],
        "side_effects": effects,
        "corrections": [{"kind": kind, "value": value} for kind, value in marks],
    }


def _listed(row: RowMapping, facts: Facts, chances: list[list[float]], more: dict[str, Any]) -> ListedReview:
    scored = facts["status"][row["id"]] == STATUSES.index("scored")
    derived = {
        "date": row["day"],
        "source_id": row["site_id"],
        "fields": json.loads(row["fields"]) if row["fields"] else {},
        "ratings": {aspect: row[aspect] for aspect in ASPECTS if row[aspect] is not None},
        "probabilities": {
            a: dict(zip(LABELS, p, strict=True)) for a, p in zip(ASPECTS, chances, strict=True) if any(p)
        },
        "model": facts.model.version if scored else None,
    }
    return ListedReview.model_validate({**row, **derived, **more})
