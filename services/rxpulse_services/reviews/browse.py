"""Listing the reviews behind a drug's numbers."""

import datetime
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from rxpulse_ml.labels import ASPECTS, LABELS, Aspect, Label
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.paging import DEFAULT_LIMIT, Page, page_of, read_cursor
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import links_with_listings, review_listings, reviews
from rxpulse_services.facts.adverts import NOT_ERASED
from rxpulse_services.facts.building import STATUSES
from rxpulse_services.facts.scans import keyed
from rxpulse_services.facts.snapshot import Facts, Ids, current_facts
from rxpulse_services.names.subjects import AnsweredSubject
from rxpulse_services.readers.base import Context
from rxpulse_services.readers.stored import Among, ReviewFindings, findings_in, read_corrections
from rxpulse_services.reviews.filters import Filters, Flag
from rxpulse_services.reviews.notice import notice_for
from rxpulse_services.reviews.reading import PROVISIONAL, reading_of_own
from rxpulse_services.reviews.selection import Selection, select_subject
from rxpulse_services.reviews.words import parse_search

Sort = Literal["date", "helpful"]

_Position = Annotated[int, Field(ge=-(2**63), lt=2**63)]
_ID_BITS = 2**32 - 1
_FETCHED_AT_ONCE = 2000
_UNSCORED, _SCORED = STATUSES.index("unscored"), STATUSES.index("scored")
_COLUMNS = (
    *("id", "text", "condition", "source", "site_id", "day", "posted_at", "age", "sex", "role"),
    *("time_on_drug", "helpful_votes", "fields", "scale", *ASPECTS),
)


class _Names(NamedTuple):
    products: tuple[str, ...]
    drugs: tuple[str, ...]


_UNLISTED = _Names((), ())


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
    drugs: list[str] = Field(description="The ingredients that those names stand for.")
    text: str
    date: datetime.date | None
    posted_at: datetime.datetime | None = Field(None, exclude=True)
    condition: str | None
    age: str | None
    sex: str | None
    role: str | None
    time_on_drug: str | None
    helpful_votes: int | None
    fields: dict[str, str] = Field(description="The columns that its import was told to keep.")
    ratings: dict[Aspect, int]
    scale: int | None = Field(description="The highest rating possible: 5 or 10.")
    analysed: bool = Field(
        description="False while its text waits to be read. Its empty findings then mean nothing."
    )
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
    provisional: bool = Field(False, description=PROVISIONAL)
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
    if filters.uses_reading and (reading := reading_of_own([selection])).waiting:
        page.provisional, page.notice = True, reading.caution + page.notice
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
        positions.partition(-limit - 1)
        positions = positions[-limit - 1 :]
    page = page_of(np.sort(positions)[::-1].tolist(), limit, int)
    items = list(load_reviews(store, facts, np.array(page.items, dtype=np.int64) & _ID_BITS, flag))
    return ReviewPage(
        items=items, next_cursor=page.next_cursor, total=len(ids), notice=notice_for(facts, ids)
    )


def in_order(facts: Facts, ids: Ids, sort: Sort) -> Ids:
    return np.sort(_positions(facts, ids, sort))[::-1] & _ID_BITS


def _positions(facts: Facts, ids: Ids, sort: Sort) -> NDArray[np.int64]:
    """Numbers that end in the review's id. The highest is listed first, and the undated come last."""
    return keyed(facts["day" if sort == "date" else "helpful_votes"], ids)


def get_review(store: Store, review_id: int) -> ListedReview:
    """Whether it counts or is flagged."""
    facts = current_facts(store)
    ids = np.array([review_id] if 0 < review_id < facts.arrays.size else [], dtype=np.int64)
    for review in review_dicts(store, facts, ids, flags_of(facts, ids)):
        return ListedReview.model_validate(review)
    raise NotFoundError(f"There is no review {review_id}. It may have been erased.")


def flags_of(facts: Facts, ids: Ids) -> dict[int, Flag]:
    """Of those that have one, under any of their drugs."""
    reposts = ids[np.isin(ids, facts.reviews_of(facts.link_is_repost))]
    flags: dict[int, Flag] = dict.fromkeys(reposts.tolist(), "repost")
    return flags | dict.fromkeys(ids[facts["advert"].take(ids)].tolist(), "advert")


def load_reviews(store: Store, facts: Facts, ids: Ids, flag: Flag | None = None) -> Iterator[ListedReview]:
    flags = dict.fromkeys(ids.tolist(), flag) if flag else {}
    return map(ListedReview.model_validate, review_dicts(store, facts, ids, flags, with_moment=True))


def review_dicts(
    store: Store, facts: Facts, ids: Ids, flags: Mapping[int, Flag], *, with_moment: bool = False
) -> Iterator[dict[str, Any]]:
    """Each as the JSON of a `ListedReview` has it, in the order given.

    No connection is held while the caller works, however slowly it reads.
    """
    query = select(*(reviews.c[name] for name in _COLUMNS)).where(NOT_ERASED)
    for start in range(0, len(ids), _FETCHED_AT_ONCE):
        part = ids[start : start + _FETCHED_AT_ONCE].tolist()
        with store.read_one_moment() as connection:
            among = _among(connection, part)
            rows = {row[0]: row for row in connection.execute(query.where(among(reviews.c.id))).all()}
            listed = _listed_under(connection, among)
            contexts = {
                id_: Context(listed.get(id_, _UNLISTED).drugs, condition)
                for id_, text, condition in (row[:3] for row in rows.values())
                if text
            }
            read, marked = findings_in(connection, among, contexts), read_corrections(connection, among)
        chances = facts.chances(np.array(part)).astype(np.float64).round(6).tolist()
        statuses = facts["status"][part].tolist()
        for id_, status, own in zip(part, statuses, chances, strict=True):
            if (row := rows.get(id_)) is not None:
                review = _listed(row, listed.get(id_, _UNLISTED), read.get(id_), marked.get(id_, ()))
                if status == _SCORED:
                    review["probabilities"], review["model"] = _probabilities(own), facts.model.version
                review["analysed"] = not review["text"] or (status > _UNSCORED and id_ in read)
                review["flag"] = flags.get(id_)
                yield review | {"posted_at": row.posted_at} if with_moment else review


def _among(connection: Connection, ids: list[int]) -> Among:
    """A run of ids, as the feed mostly has them, is read in one sweep of each index."""
    first, last = min(ids), max(ids)
    if last - first < len(ids):
        return lambda column: column.between(first, last)
    return partial(is_one_of, connection, values=ids)


def _listed_under(connection: Connection, among: Among) -> dict[int, _Names]:
    query = select(review_listings.c.review_id, listings.c.name, listings.c.drug).select_from(
        links_with_listings
    )
    pairs: dict[int, tuple[tuple[str, str], ...]] = {}
    for id_, name, drug in connection.execute(query.where(among(review_listings.c.review_id))).all():
        if drug:
            pairs[id_] = (*pairs.get(id_, ()), (name, drug))

    @cache
    def names(own: tuple[tuple[str, str], ...]) -> _Names:
        return _Names(*(tuple(sorted(set(values))) for values in zip(*own, strict=True)))

    return {id_: names(own) for id_, own in pairs.items()}


def _listed(
    row: Sequence[Any],
    names: _Names,
    read: ReviewFindings | None,
    marks: Sequence[tuple[str, str]],
) -> dict[str, Any]:
    id_, text, condition, source, site_id, day, _, age, sex, role, time, votes, kept, scale, *stars = row
    kinds, found = read or ((), [])
    return {
        "id": id_,
        "source": source,
        "source_id": site_id,
        "products": names.products,
        "drugs": names.drugs,
        "text": text,
        "date": day,
        "condition": condition,
        "age": age,
        "sex": sex,
        "role": role,
        "time_on_drug": time,
        "helpful_votes": votes,
        "fields": json.loads(kept) if kept else {},
        "ratings": {aspect: n for aspect, n in zip(ASPECTS, stars, strict=True) if n is not None},
        "scale": scale,
        "probabilities": {},
        "model": None,
        "side_effects": [
            {"start": f.start, "end": f.end, "concept": f.value} for f in found if f.kind == "side_effect"
        ],
        "findings": [
            {"kind": kind, "value": value, "start": start, "end": end, "confidence": sure, "detail": detail}
            for kind, value, start, end, sure, detail in found
        ],
        "read_for": kinds,
        "corrections": [{"kind": kind, "value": value} for kind, value in marks],
        "matches": [],
    }


def _probabilities(chances: list[float]) -> dict[Aspect, dict[Label, float]]:
    """A model may lack an aspect, whose cells are then 0."""
    cells, (first, second, third) = iter(chances), LABELS
    return {
        aspect: {first: a, second: b, third: c}
        for aspect, a, b, c in zip(ASPECTS, cells, cells, cells, strict=True)
        if a or b or c
    }
