"""Reading what a browser's form sends, where a field left blank means no choice."""

from datetime import date
from typing import Any

from pydantic import BaseModel, ValidationInfo, field_validator, model_validator

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.names.routes import ROUTES
from rxpulse_services.records import vocabulary
from rxpulse_services.reviews.words import parse_search

CHOICES = {
    "age": vocabulary.AGES,
    "sex": vocabulary.SEXES,
    "time_on_drug": vocabulary.TIMES_ON_DRUG,
    "route": ROUTES,
}
YEARS = range(1900, 2100)  # a date field passes on a year that is half typed, such as 0020


class FromForm(BaseModel):
    """Also checks the filters that are typed by hand, so that each fault names its field."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        filled = {
            name: [v for v in value if _given(v)] if isinstance(value, list) else value
            for name, value in values.items()
        }
        return {name: value for name, value in filled.items() if _given(value)}

    @field_validator("since", "until", check_fields=False)
    @classmethod
    def _plausible(cls, day: date | None, info: ValidationInfo) -> date | None:
        if day and day.year not in YEARS:
            raise ValueError(f"Give a year from {YEARS[0]} to {YEARS[-1]}")
        if day and day < (info.data.get("since") or day):
            raise ValueError("To must not be earlier than From")
        return day

    @field_validator("q", check_fields=False)
    @classmethod
    def _readable(cls, searches: list[str]) -> list[str]:
        try:
            parse_search(searches)
        except InvalidInputError as error:
            raise ValueError(str(error)) from None
        return searches


def _given(value: object) -> bool:
    return not isinstance(value, str) or bool(value.strip())
