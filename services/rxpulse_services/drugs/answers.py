"""What every statistical answer states about itself."""

from datetime import date, datetime
from typing import Any

from pydantic import BaseModel

from rxpulse_services.db.tables import now
from rxpulse_services.facts.snapshot import Facts, Ids

NOTICE = "Reviews are self-selected reports. They are neither incidence rates nor medical advice."
INVENTED_SOURCE = "invented"
_INVENTED_NOTICE = "This is demonstration data: the drug is fictional and its reviews are invented."


class Stated(BaseModel):
    model: str
    as_of: datetime
    notice: str


class Period(BaseModel):
    since: date
    until: date

    @classmethod
    def of(cls, days: tuple[date, date] | None) -> "Period | None":
        return cls(since=days[0], until=days[1]) if days else None


def stated(facts: Facts, ids: Ids) -> dict[str, Any]:
    """The fields of `Stated`, for an answer about these reviews."""
    invented = facts.traits["source"].find(INVENTED_SOURCE)
    notice = _INVENTED_NOTICE if invented >= 0 and invented in facts["source"].take(ids) else NOTICE
    return {"model": facts.model.version, "as_of": now(), "notice": notice}
