"""What every statistical answer states about itself."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple, TypedDict

import numpy as np
from pydantic import BaseModel, Field

from rxpulse_services.db.tables.base import now
from rxpulse_services.drugs.catalog import Depth
from rxpulse_services.facts.building import STATUSES
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.names.subjects import AnsweredSubject, Drug
from rxpulse_services.reviews.notice import notice_for
from rxpulse_services.reviews.selection import Selection


class Answer(BaseModel):
    model: str
    reader: str = Field(description="The version that gave the findings.")
    as_of: datetime
    provisional: bool = Field(description="Texts that it rests on are still unread. `notice` says how many.")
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


class Reading(NamedTuple):
    """How far the texts that an answer rests on have been read."""

    texts: int
    waiting: int


def reading_of(selections: Sequence[Selection], depth: Depth) -> Reading:
    facts, filters = selections[0].facts, selections[0].filters
    if depth == "everything":
        return _whole_store(facts)
    # A filter on what is read would hide the texts that wait.
    widened = (one.but_unread() if filters.uses_findings or filters.status else one for one in selections)
    ids = np.concatenate([one.ids for one in widened])
    statuses = facts["status"].take(ids)
    waiting = statuses == STATUSES.index("unscored")
    if depth == "findings" or filters.uses_findings:
        waiting |= statuses.astype(np.bool_) & ~facts["read"].take(ids)
    return Reading(int(np.count_nonzero(statuses)), int(np.count_nonzero(waiting)))


def provenance(facts: Facts, ids: Ids, reading: Reading | None = None) -> Provenance:
    """By default the answer rests on the findings of every stored review."""
    texts, waiting = reading or _whole_store(facts)
    progress = f"Provisional: {texts - waiting:,} of the {texts:,} texts behind this answer are read so far. "
    return {
        "model": facts.model.version,
        "reader": facts.reader,
        "as_of": now(),
        "provisional": waiting > 0,
        "notice": (progress if waiting else "") + notice_for(facts, ids),
    }


def about(selection: Selection, ids: Ids, depth: Depth = "findings") -> About:
    """The fields of a `SubjectAnswer` on these reviews."""
    subject, stated = selection.subject, provenance(selection.facts, ids, reading_of([selection], depth))
    return {"subject": subject.answered(), "drug": subject.described(), **stated}


def _whole_store(facts: Facts) -> Reading:
    has_text = facts["status"].astype(np.bool_)
    return Reading(int(np.count_nonzero(has_text)), int(np.count_nonzero(has_text & ~facts["read"])))
