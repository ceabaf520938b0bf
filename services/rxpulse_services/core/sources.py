"""The names of the systems that push reviews."""

from pydantic import TypeAdapter, ValidationError

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.fields import MAX_NAME_LENGTH, Name

_NAME = TypeAdapter(Name)


def source_named(written: str) -> str:
    try:
        source = " ".join(_NAME.validate_python(written).split()).lower()
    except ValidationError:
        source = ""
    if not 0 < len(source) <= MAX_NAME_LENGTH or "/" in source:
        raise InvalidInputError(f"A source is a name of up to {MAX_NAME_LENGTH} characters, without a slash.")
    if source == "webmd":
        raise InvalidInputError("The source 'webmd' belongs to the scraper. Name your own system.")
    return source
