"""What every statistical answer states about itself."""

from datetime import date, datetime
from typing import TypedDict

from pydantic import BaseModel, Field

from rxpulse_services.db.tables.base import now
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.names.subjects import AnsweredSubject, Drug
from rxpulse_services.reviews.notice import notice_for
from rxpulse_services.reviews.selection import Selection


class Answer(BaseModel):
    model: str
    reader: str = Field(description="The version that gave the findings.")
    as_of: datetime
    notice: str


class Provenance(TypedDict):
    model: str
    reader: str
    as_of: datetime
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


def provenance(facts: Facts, ids: Ids) -> Provenance:
    return {
        "model": facts.model.version,
        "reader": facts.reader,
        "as_of": now(),
        "notice": notice_for(facts, ids),
    }


def about(selection: Selection, ids: Ids) -> About:
    """The fields of a `SubjectAnswer` on these reviews."""
    subject = selection.subject
    return {"subject": subject.answered(), "drug": subject.described(), **provenance(selection.facts, ids)}
