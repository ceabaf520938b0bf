"""The sentence in which a review reports a side effect."""

import datetime
import json
from collections.abc import Mapping

from pydantic import BaseModel, Field
from sqlalchemy import select

from rxpulse_ml.text.sentences import sentence_spans
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.analysis import findings
from rxpulse_services.db.tables.reviews import reviews
from rxpulse_services.facts.snapshot import Ids

_CONTEXT = 110


class Quotation(BaseModel):
    review_id: int
    date: datetime.date | None
    text: str = Field(description="A passage of the review, as written.")
    start: int = Field(description="Of the side effect, within `text`.")
    end: int


def quotations(store: Store, wanted: Mapping[str, Ids]) -> list[list[Quotation]]:
    """For each concept, a passage of each of its reviews."""
    query = select(reviews.c.id, reviews.c.day, reviews.c.text, findings.c.mentions).join(
        findings, findings.c.review_id == reviews.c.id
    )
    with store.read() as connection:
        ids = {id_ for chosen in wanted.values() for id_ in chosen.tolist()}
        rows = connection.execute(query.where(is_one_of(connection, reviews.c.id, ids)))
        # Read backwards, so that a concept's first mention is the one that stays.
        found = {
            (row.id, concept): (row, span)
            for row in rows
            for *span, concept in json.loads(row.mentions)[::-1]
        }
    return [
        [
            _passage(*found[id_, concept][0][:3], *found[id_, concept][1])
            for id_ in chosen.tolist()
            if (id_, concept) in found
        ]
        for concept, chosen in wanted.items()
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
