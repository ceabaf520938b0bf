"""Sentences worth quoting: whole, clear, varied, and behind a finding that the reader is sure of."""

import datetime
import re
from collections.abc import Sequence
from itertools import chain, pairwise, repeat

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import select

from rxpulse_ml.text.sentences import sentence_spans
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.reviews import reviews
from rxpulse_services.facts.findings import Findings
from rxpulse_services.readers.base import Finding
from rxpulse_services.readers.stored import findings_of

_QUOTED = 3
# The first values are the ones that get read, and a long list must not fetch thousands of texts.
_CANDIDATES, _LEADING, _CANDIDATES_LATER = 15, 12, 4
_LONGEST, _REACH = 300, 400
_WORD = re.compile(r"[^\W_]+")
_UNTIDY = re.compile(r"\.\.|!!|\?|\[|https?:|[,;:][A-Za-z]|\bi\b|^(?:And|But|So|Also|Then|Now|Plus|Which)\b")


class Quotation(BaseModel):
    review_id: int
    date: datetime.date | None
    text: str = Field(description="A whole sentence of the review, as written.")
    start: int = Field(description="Of the finding, within `text`.")
    end: int


def quotations(store: Store, found: Findings, kind: str, values: Sequence[str]) -> list[list[Quotation]]:
    """Up to three for each of the values. A review that says it only in a run-on sentence is not quoted."""
    candidates = _surest(found, values)
    ids = {id_ for chosen in candidates for id_ in chosen}
    query = select(reviews.c.id, reviews.c.day, reviews.c.text)
    with store.read_one_moment() as connection:
        rows = {
            r.id: r for r in connection.execute(query.where(is_one_of(connection, reviews.c.id, ids))).all()
        }
        read = findings_of(connection, ids)
    used: set[str] = set()
    quoted = []
    for value, chosen in zip(values, candidates, strict=True):
        offers = [
            (_merit(sentence.text) + (finding.confidence or 0) - (sentence.text in used), sentence)
            for id_ in chosen
            for finding in (read[id_].findings if id_ in read and id_ in rows else ())
            if (finding.kind, finding.value) == (kind, value)
            and (sentence := _sentence(id_, rows[id_].day, rows[id_].text, finding))
        ]
        quoted.append(_varied([sentence for _, sentence in sorted(offers, key=lambda offer: -offer[0])]))
        used.update(sentence.text for sentence in quoted[-1])
    return quoted


def _surest(found: Findings, values: Sequence[str]) -> list[list[int]]:
    """For each value, the reviews to choose from."""
    merits = found.values.astype(np.int64) << 40 | found.confidences.astype(np.int64) << 32 | found.reviews
    merits.sort()
    bounds = merits.searchsorted(np.arange(len(found.names) + 1) << 40)
    spans = dict(zip(found.names, pairwise(bounds.tolist()), strict=True))
    most = chain(repeat(_CANDIDATES, _LEADING), repeat(_CANDIDATES_LATER))
    return [
        (merits[slice(*spans.get(value, (0, 0)))][::-1][: next(most)] % 2**32).tolist() for value in values
    ]


def _sentence(review_id: int, day: datetime.date | None, text: str, finding: Finding) -> Quotation | None:
    near = max(finding.start - _REACH, 0)
    spans = [(near + a, near + b) for a, b in sentence_spans(text[near : finding.end + _REACH])]
    first = max((a for a, _ in spans if a <= finding.start), default=finding.start)
    last = min((b for _, b in spans if b >= finding.end), default=finding.end)
    if finding.end == finding.start or last - first > _LONGEST:
        return None
    return Quotation(
        review_id=review_id,
        date=day,
        text=text[first:last],
        start=finding.start - first,
        end=finding.end - first,
    )


def _merit(sentence: str) -> float:
    """Higher for one that reads well by itself."""
    words = len(_WORD.findall(sentence))
    return (
        min(words, 10) / 10
        - max(words - 30, 0) / 20
        + 0.4 * (sentence[0].isupper() + sentence.endswith((".", "!")))
        - sentence.isupper()
        - 0.3 * len(_UNTIDY.findall(sentence))
        - 0.1 * max(sentence.count(",") - 2, 0)
    )


def _varied(ranked: list[Quotation]) -> list[Quotation]:
    """The best, passing over another from the same review or with mostly the same words."""
    kept: list[tuple[Quotation, set[str]]] = []
    for offer in ranked:
        words = set(_WORD.findall(offer.text.lower()))
        if all(q.review_id != offer.review_id and 2 * len(words & w) < len(words | w) for q, w in kept):
            kept.append((offer, words))
        if len(kept) == _QUOTED:
            break
    return [quotation for quotation, _ in kept]
