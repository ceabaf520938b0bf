"""Listing the reviews behind a drug's numbers."""

import datetime
import json
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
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
from rxpulse_services.reviews.words import parse_search

Sort = Literal["date", "helpful"]

_Position = Annotated[int, Field(ge=-(2**63), lt=2**63)]
_ID_BITS = 2**32 - 1
_FETCHED_AT_ONCE = 2000


class Ordered(BaseModel):
    sort: Sort = Field("date", description="Newest first, or by the most helpful votes.")


class Span(BaseModel):
    start: int
    end: int


class SideEffectSpan(Span):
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
    matches: list[Span] = Field([], description="Where the text holds what `q` seeks.")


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
    sort: Sort = "date",
) -> ReviewPage:
    return page_of_selection(select_subject(store, name, filters), limit, cursor, sort)


def page_of_selection(
    selection: Selection, limit: int, cursor: str | None = None, sort: Sort = "date"
) -> ReviewPage:
    store, filters = selection.pool.store, selection.filters
    page = review_page(store, selection.facts, selection.ids, filters.flagged, limit, cursor, sort)
    page.subject = selection.subject.answered() if selection.subject.drugs else None
    search = parse_search(filters.q)
    for review in page.items if filters.q else ():
        review.matches = [Span(start=start, end=end) for start, end in search.spans(review.text)]
    return page


def review_page(
    store: Store,
    facts: Facts,
    ids: Ids,
    flag: Flag | None,
    limit: int,
    cursor: str | None,
    sort: Sort = "date",
) -> ReviewPage:
    positions = _positions(facts, ids, sort)
    if cursor:
        positions = positions[positions < read_cursor(cursor, _Position)]
    if len(positions) > limit + 1:
        positions = np.partition(positions, -limit - 1)[-limit - 1 :]
    page = page_of(np.sort(positions)[::-1].tolist(), limit, int)
    items = list(load_reviews(store, facts, np.array(page.items, dtype=np.int64) & _ID_BITS, flag))
    return ReviewPage(
        items=items, next_cursor=page.next_cursor, total=len(ids), notice=notice_for(facts, ids)
    )


def in_order(facts: Facts, ids: Ids, sort: Sort) -> Ids:
    return np.sort(_positions(facts, ids, sort))[::-1] & _ID_BITS


def _positions(facts: Facts, ids: Ids, sort: Sort) -> NDArray[np.int64]:
    """Numbers that end in the review's id. The highest is listed first, and the undated come last."""
    if sort == "date":
        return facts.ages(ids)
    return np.asarray(facts["helpful_votes"].take(ids).astype(np.int64) << 32 | ids)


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
