"""Which column of a file holds what."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from rxpulse_ml.errors import InvalidInputError

ColumnField = Literal[
    "text",
    "drug",
    "date",
    "satisfaction",
    "effectiveness",
    "ease_of_use",
    "rating",
    "scale",
    "condition",
    "age",
    "sex",
    "role",
    "time_on_drug",
    "helpful_votes",
    "source",
]

_SPELLINGS: dict[ColumnField, str] = {
    "text": "text review reviews comment comments reviewtext reviewbody body userexperience feedback",
    "drug": "drug drugname medication medicationname medicine product productname",
    "date": "date reviewdate dateposted posted postedat postedon timestamp datetime",
    "satisfaction": "satisfaction satisfactionrating ratingssatisfaction",
    "effectiveness": "effectiveness effectivenessrating ratingseffectiveness",
    "ease_of_use": "easeofuse easeofuserating ratingseaseofuse",
    "rating": "rating overallrating overall stars starrating",
    "scale": "scale ratingscale",
    "condition": "condition indication",
    "age": "age agerange ageband agegroup",
    "sex": "sex gender",
    "role": "role usertype reviewertype",
    "time_on_drug": "timeondrug timeonmedication timerange",
    "helpful_votes": "helpfulvotes usefulcount helpfulcount foundhelpfulcount helpful",
    "source": "source",
}
_FIELDS = {spelling: field for field, spellings in _SPELLINGS.items() for spelling in spellings.split()}


def header_key(cell: str) -> str:
    """A heading without case, punctuation or a remark such as "(1-5)"."""
    return re.sub(r"\([^()]*\)|[\W_]", "", cell.casefold())


def fields_in(header: Sequence[str], chosen: Mapping[ColumnField, str]) -> list[ColumnField | None]:
    """The field of each heading. `chosen` names a field's column outright."""
    named = {name.strip().casefold(): field for field, name in chosen.items()}
    guesses = (_FIELDS.get(header_key(cell)) for cell in header)
    return [
        named.get(cell.strip().casefold()) or (None if guess in chosen else guess)
        for cell, guess in zip(header, guesses, strict=True)
    ]


def locate(header: Sequence[str], chosen: Mapping[ColumnField, str], field: ColumnField) -> int | None:
    """The position of the one column that holds `field`."""
    places = [place for place, found in enumerate(fields_in(header, chosen)) if found == field]
    if len(places) > 1:
        names = " and ".join(repr(header[place]) for place in places)
        raise InvalidInputError(f"Both {names} could hold the {field}. Choose with --column {field}=NAME.")
    if not places and field in chosen:
        raise InvalidInputError(f"The file has no column {chosen[field]!r}.")
    return places[0] if places else None


def chosen_columns(pairs: Sequence[str]) -> dict[ColumnField, str]:
    """Read choices written as FIELD=HEADING."""
    chosen = {}
    for pair in pairs:
        name, _, heading = pair.partition("=")
        field = _FIELDS.get(header_key(name))
        if field is None or not heading.strip():
            raise InvalidInputError(f"Write a column as FIELD=HEADING, with one of: {', '.join(_SPELLINGS)}.")
        chosen[field] = heading
    return chosen


def best_header(chosen: Mapping[ColumnField, str], candidates: Sequence[Sequence[str]]) -> int | None:
    """The position of the candidate that names the most fields. Whatever stands above it is a title."""
    best, found = 0, None
    for position, cells in enumerate(candidates):
        if (named := len(set(fields_in(cells, chosen)) - {None})) > best:
            best, found = named, position
    return found
