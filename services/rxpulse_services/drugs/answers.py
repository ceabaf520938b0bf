"""What every statistical answer states about itself."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import TypedDict

from pydantic import BaseModel, Field

from rxpulse_services.db.tables.base import now
from rxpulse_services.drugs.catalog import Depth
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.names.subjects import AnsweredSubject, Drug
from rxpulse_services.reviews.notice import notice_for
from rxpulse_services.reviews.reading import PROVISIONAL, Reading, reading_of_all, reading_of_own
from rxpulse_services.reviews.selection import Selection


class Answer(BaseModel):
    model: str
    reader: str = Field(description="The version that gave the findings.")
    as_of: datetime
    provisional: bool = Field(description=PROVISIONAL)
    notice: str


class Provenance(TypedDict):
    model: str
    reader: str
    as_of: datetime
    provisional: bool
    notice: str


class SubjectAnswer(Answer):
    """An answer about one brand, ingredient or class."""

    subject: AnsweredSubject
    drug: Drug


class About(Provenance):
    subject: AnsweredSubject
    drug: Drug


class Period(BaseModel):
    since: date
    until: date

    @classmethod
    def of(cls, days: tuple[date, date] | None) -> "Period | None":
        return cls(since=days[0], until=days[1]) if days else None


def reading_of(selections: Sequence[Selection], depth: Depth) -> Reading:
    if depth == "everything":
        return reading_of_all(selections[0].facts)
    return reading_of_own(selections, with_findings=depth == "findings")


def provenance(facts: Facts, ids: Ids, reading: Reading | None = None) -> Provenance:
    """By default the answer rests on the findings of every stored review."""
    reading = reading or reading_of_all(facts)
    return {
        "model": facts.model.version,
        "reader": facts.reader,
        "as_of": now(),
        "provisional": reading.waiting > 0,
        "notice": reading.caution + notice_for(facts, ids),
    }


def about(selection: Selection, ids: Ids, depth: Depth = "findings") -> About:
    """The fields of a `SubjectAnswer` on these reviews."""
    subject, stated = selection.subject, provenance(selection.facts, ids, reading_of([selection], depth))
    return {"subject": subject.answered(), "drug": subject.described(), **stated}
