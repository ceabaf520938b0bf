"""Reviews that a caller sends as JSON. A file's doubtful value becomes unknown; here it is refused."""

import datetime
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StrictInt, ValidationError

from rxpulse_ml.labels import Aspect
from rxpulse_ml.text.repair import MAX_TEXT_LENGTH, clean_text, printable
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.names.listings import Listing, product_listing
from rxpulse_services.records import vocabulary
from rxpulse_services.records.checks import MAX_ID_LENGTH, Checks, UnusableReviewError, check_drug_name
from rxpulse_services.records.layout import MAX_KEPT
from rxpulse_services.records.review import Review
from rxpulse_services.records.reviewers import duration

_FAULTS_SHOWN = 3
# For each detail, how it is read and what it may be.
_DETAILS: dict[str, tuple[Callable[[str], str | None], tuple[str, ...]]] = {
    "age": (vocabulary.age_band, ("a number of years", *vocabulary.AGES)),
    "sex": (vocabulary.sex_of, vocabulary.SEXES),
    "role": (vocabulary.role_of, vocabulary.ROLES),
    "time_on_drug": (duration, ("a length such as 3 weeks", *vocabulary.TIMES_ON_DRUG)),
}


def _whole(value: Any) -> Any:
    """A frame holds whole numbers as floats wherever their column has a gap."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _as_text(value: Any) -> Any:
    return str(whole) if type(whole := _whole(value)) is int else value


_Whole = Annotated[StrictInt, BeforeValidator(_whole)]
_Label = Annotated[str, Field(max_length=300)]
_TextOrNumber = BeforeValidator(_as_text, json_schema_input_type=str | int)
OwnId = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH, pattern=r"^[^\x00-\x1f]+$")]


class PushedReview(Strict):
    """The whole review: what is left out is cleared. It needs a text or a rating."""

    id: Annotated[OwnId, _TextOrNumber] = Field(description=f"Yours, of up to {MAX_ID_LENGTH} characters.")
    drug: Name = Field(description="A brand or an ingredient.")
    text: str | None = Field(None, max_length=MAX_TEXT_LENGTH)
    date: _Label | None = Field(None, description="2024-12-31, or with a time. A time zone is ignored.")
    ratings: dict[Aspect, _Whole | None] | None = Field(None, description="Whole stars, from 1 to `scale`.")
    scale: Literal[5, 10] | None = Field(None, description="By default 5.")
    condition: _Label | None = None
    age: Annotated[_Label, _TextOrNumber] | None = Field(None, description="Years, or a band such as 25-34.")
    sex: _Label | None = None
    role: _Label | None = None
    time_on_drug: _Label | None = None
    helpful_votes: _Whole | None = None
    fields: dict[Name, Annotated[_Label, _TextOrNumber] | None] | None = Field(
        None, max_length=MAX_KEPT, description="Your own values, to filter and group by."
    )


class _StrictChecks(Checks):
    def doubt(self, field: str, reason: str) -> None:
        raise UnusableReviewError(f"{field} is {reason}")


class PushReader:
    def __init__(self, source: str) -> None:
        self._source, self._checks = source, _StrictChecks()

    def read(self, item: Any) -> tuple[Listing, Review]:
        """Raises `UnusableReviewError`, whose message never repeats a value."""
        if not isinstance(item, dict):
            raise UnusableReviewError("it is not an object with `id` and `drug`")
        try:
            sent = PushedReview.model_validate(item)
        except ValidationError as error:
            faults = error.errors(include_input=False)[:_FAULTS_SHOWN]
            named = (f"{printable('.'.join(map(str, f['loc'])))[:100]}: {f['msg']}" for f in faults)
            raise UnusableReviewError("; ".join(named)) from None
        stars = sent.ratings or {}
        review = Review(
            self._source,
            clean_text(sent.text or ""),
            sent.id,
            *_day_and_moment(sent.date),
            sent.scale or 5,
            stars.get("satisfaction"),
            stars.get("effectiveness"),
            stars.get("ease_of_use"),
            _detail("age", sent.age),
            _detail("sex", sent.sex),
            _detail("role", sent.role),
            _detail("time_on_drug", sent.time_on_drug),
            _label(sent.condition),
            sent.helpful_votes,
            _kept(sent.fields) if sent.fields else None,
        )
        return _listing(sent.drug), self._checks.check(review)


def _day_and_moment(written: str | None) -> tuple[datetime.date | None, datetime.datetime | None]:
    if not written:
        return None, None
    with suppress(ValueError):
        moment = datetime.datetime.fromisoformat(written).replace(tzinfo=None, microsecond=0)
        return moment.date(), None if moment.time() == datetime.time.min else moment
    raise UnusableReviewError("date is not a date such as 2024-12-31")


@lru_cache(maxsize=1024)
def _detail(field: str, written: str | None) -> str | None:
    if not written or written.strip().lower() in ("", vocabulary.UNKNOWN):
        return None
    parse, allowed = _DETAILS[field]
    if (value := parse(written)) is None:
        raise UnusableReviewError(f"{field} is none of: {', '.join(allowed)}")
    return value


@lru_cache(maxsize=20_000)
def _label(written: str | None) -> str | None:
    return " ".join(clean_text(written or "").split()) or None


def _listing(drug: str) -> Listing:
    if not any(map(str.isalnum, name := _label(drug) or "")):
        raise UnusableReviewError("drug is not a name")
    return product_listing(check_drug_name(name))


def _kept(fields: dict[str, str | None]) -> dict[str, str] | None:
    named = {vocabulary.field_key(name): _label(value) for name, value in fields.items()}
    if "" in named or len(named) < len(fields):
        raise UnusableReviewError("the names of its fields must differ in their letters or digits")
    return {name: value for name, value in named.items() if value} or None
