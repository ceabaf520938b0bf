"""The sentence behind a finding."""

import datetime
from collections.abc import Mapping

from pydantic import BaseModel, Field
from sqlalchemy import select

from rxpulse_ml.text.sentences import sentence_spans
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.reviews import reviews
from rxpulse_services.facts.snapshot import Ids
from rxpulse_services.readers.stored import findings_of

_CONTEXT = 110


class Quotation(BaseModel):
    review_id: int
    date: datetime.date | None
    text: str = Field(description="A passage of the review, as written.")
    start: int = Field(description="Of the finding, within `text`.")
    end: int


def quotations(store: Store, wanted: Mapping[str, Ids], kind: str = "side_effect") -> list[list[Quotation]]:
    """For each value of this kind of finding, a passage of each of its reviews, at the surest mention."""
    ids = {id_ for chosen in wanted.values() for id_ in chosen.tolist()}
    query = select(reviews.c.id, reviews.c.day, reviews.c.text)
    with store.read_one_moment() as connection:
        rows = {r.id: r for r in connection.execute(query.where(is_one_of(connection, reviews.c.id, ids)))}
        read = findings_of(connection, ids)
    # Of two with one key the later stays: the surer, or else the one that comes first in the text.
    surest = {
        (id_, finding.value): finding
        for id_, review in read.items()
        for finding in sorted(review.findings, key=lambda f: (f.confidence or 0, -f.start))
        if finding.kind == kind and finding.end > finding.start
    }
    return [
        [
            _passage(id_, rows[id_].day, rows[id_].text, finding.start, finding.end)
            for id_ in chosen.tolist()
            if (finding := surest.get((id_, value)))
        ]
        for value, chosen in wanted.items()
    ]


def _passage(review_id: int, day: datetime.date | None, text: str, start: int, end: int) -> Quotation:
    # A run-on sentence is cut between words.
    first = text.find(" ", start - _CONTEXT, start) + 1 or start if start > _CONTEXT else 0
    last = max(text.rfind(" ", end, end + _CONTEXT), end) if end + _CONTEXT < len(text) else len(text)
    spans = [(first + a, first + b) for a, b in sentence_spans(text[first:last])]
    first = max((a for a, _ in spans if a <= start), default=start)
    last = min((b for _, b in spans if b >= end), default=end)
    return Quotation(
        review_id=review_id, date=day, text=text[first:last], start=start - first, end=end - first
    )
