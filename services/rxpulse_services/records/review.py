"""A review, as the scraper and the file reader hand it over."""

from dataclasses import dataclass, fields
from datetime import date, datetime
from operator import attrgetter


@dataclass(slots=True)
class Review:
    """There is no field for the reviewer's name, so none can be stored."""

    source: str
    text: str = ""  # already passed through `clean_text`
    site_id: str | None = None
    day: date | None = None
    posted_at: datetime | None = None  # only when known to the second
    scale: int | None = None
    satisfaction: int | None = None
    effectiveness: int | None = None
    ease_of_use: int | None = None
    age: str | None = None
    sex: str | None = None
    role: str | None = None
    time_on_drug: str | None = None
    condition: str | None = None
    helpful_votes: int | None = None
    fields: dict[str, str] | None = None  # the columns that the user chose to keep

    def __reduce__(self) -> tuple[object, ...]:
        """Several times faster between processes than the default for slots."""
        return Review, values_of(self)


REVIEW_FIELDS = tuple(field.name for field in fields(Review))
values_of = attrgetter(*REVIEW_FIELDS)
