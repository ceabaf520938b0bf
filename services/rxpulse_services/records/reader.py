"""Reviews from a user's file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.text.repair import MAX_TEXT_LENGTH, clean_text
from rxpulse_services.core.fields import MAX_NAME_LENGTH, Name
from rxpulse_services.records import vocabulary
from rxpulse_services.records.cells import BadCellError, is_blank, shown
from rxpulse_services.records.columns import ColumnField, best_header, header_key, locate
from rxpulse_services.records.dates import DateOrder, numeric_day, parse_date, settle_order
from rxpulse_services.records.ratings import parse_rating, settle_scale
from rxpulse_services.records.review import Review
from rxpulse_services.tables.opening import open_table

Stars = int | None
Value = str | None

_RATINGS: tuple[ColumnField, ...] = ("satisfaction", "effectiveness", "ease_of_use")
_SINGLE: tuple[ColumnField, ...] = ("drug", "text", "date", "condition", "helpful_votes", "source")
_DRUGS_COM_HEADINGS = {"drugname", "review", "rating", "usefulcount"}
_PERSON: dict[ColumnField, Callable[[str], str | None]] = {
    "age": vocabulary.age_band,
    "sex": vocabulary.sex_of,
    "role": vocabulary.role_of,
    "time_on_drug": vocabulary.time_on_drug,
}


class ReadOptions(BaseModel):
    """Answers to what a file leaves open."""

    model_config = ConfigDict(extra="forbid")

    columns: dict[ColumnField, Name] = Field({}, description="The heading of a field's column.")
    scale: Literal[5, 10] | None = None
    date_order: DateOrder | None = None
    source: Name | None = None
    sheet: Name | None = Field(None, description="For a workbook with several tables.")


class Reading(BaseModel):
    """How a file was understood."""

    columns: dict[str, str] = Field({}, description="The heading that each field was read from.")
    ignored_columns: list[str] = []
    source: str
    scale: int | None = Field(description="Null if each row states its own.")
    date_order: DateOrder | None = Field(None, description="Null if no date needs one.")


@dataclass(frozen=True)
class Rejected:
    line: int
    reason: str


def review_text(cell: str) -> str:
    """A text cell without the label or the quotes that some exports put around it."""
    text = cell.strip().removeprefix("Comment:")
    if text.startswith('"') and text.endswith('"') and text.count('"') == 2:
        text = text[1:-1]
    return text


class ReviewFile:
    """Reads the file through once when made, so a fault of the whole is known before any row is used."""

    def __init__(self, path: Path, options: ReadOptions, *, dates: bool = True) -> None:
        self.table = open_table(path, partial(best_header, options.columns), options.sheet)
        header = self.table.header
        places = {field: locate(header, options.columns, field) for field in get_args(ColumnField)}
        self.places: dict[ColumnField, int] = {f: place for f, place in places.items() if place is not None}
        self._unrecognised: Counter[str] = Counter()

        source, usual_scale = self._layout()
        self.source = (options.source or source).strip().lower()
        if (overall := self.places.pop("rating", None)) is not None:
            self.places.setdefault("satisfaction", overall)
        if not dates:
            self.places.pop("date", None)
        if options.source:
            self.places.pop("source", None)
        rated = [self.places[field] for field in _RATINGS if field in self.places]
        if not rated and "text" not in self.places:
            raise InvalidInputError(
                "The file has no text or rating column. Name one with --column text=NAME."
            )

        ratings: Counter[str] = Counter()
        days: dict[str, None] = {}
        dated = self.places.get("date")
        whole = (cells for _, cells, fault in self.table if not fault)
        while batch := list(islice(whole, 1000)):
            for place in rated:
                ratings.update([cells[place][:80] for cells in batch])
            if dated is not None:
                days |= dict.fromkeys([numeric_day(cells[dated]) for cells in batch])
        self.scale: int | None = options.scale
        if not self.scale and "scale" not in self.places:
            self.scale = settle_scale(ratings, [header[place] for place in rated], usual_scale)
        self.date_order = options.date_order or settle_order(days)

    def __iter__(self) -> Iterator[tuple[int, str | None, Review] | Rejected]:
        """Each row's line, drug and review, or why it cannot be used."""
        # A field that the file lacks reads the empty cell added to each row.
        single, stars, person = (
            itemgetter(*(self.places.get(field, -1) for field in fields))
            for fields in (_SINGLE, ("scale", *_RATINGS), _PERSON)
        )
        for line, cells, fault in self.table:
            try:
                if fault:
                    raise BadCellError(fault)
                cells.append("")
                drug, text, date, condition, votes, source = single(cells)
                if len(text) > MAX_TEXT_LENGTH:
                    raise BadCellError(f"the text is longer than {MAX_TEXT_LENGTH:,} characters")
                described, unrecognised = _person(person(cells))
                review = Review(
                    ((source and _label(source)) or self.source).lower(),
                    clean_text(review_text(text)),
                    None,
                    *parse_date(date, self.date_order),
                    *_ratings(self.scale, *stars(cells)),
                    *described,
                    _label(condition),
                    _count(votes),
                )
                if not review.text and not review.scale:
                    raise BadCellError("it has neither text nor a rating")
                if unrecognised:
                    self._unrecognised.update(unrecognised)
                yield line, _label(drug), review
            except BadCellError as error:
                yield Rejected(line, str(error))

    def reading(self) -> Reading:
        header = self.table.header
        return Reading(
            columns={field: header[place] for field, place in self.places.items()},
            ignored_columns=[
                name for place, name in enumerate(header) if name and place not in self.places.values()
            ],
            source=self.source,
            scale=self.scale,
            date_order=self.date_order,
        )

    def warnings(self) -> list[str]:
        """About the rows read so far."""
        found = [
            f"{n:,} {field} values were not understood and count as unknown."
            for field, n in self._unrecognised.items()
        ]
        if "text" not in self.places:
            found.append("No text column was found; name one with --column text=NAME.")
        return found

    def _layout(self) -> tuple[str, int | None]:
        """The site whose columns these are, and the scale that such columns usually have."""
        headings = {header_key(cell) for cell in self.table.header}
        if all(field in self.places for field in _RATINGS):
            return "webmd", 5
        if headings >= _DRUGS_COM_HEADINGS:
            return "drugs.com", 10
        overall = "rating" in self.places and "satisfaction" not in self.places
        return "import", None if overall and not headings & {"stars", "starrating"} else 5


# Cells that go together repeat together, so each combination is parsed once.
@lru_cache(maxsize=4096)
def _ratings(scale: int | None, own_scale: str, *cells: str) -> tuple[Stars, Stars, Stars, Stars]:
    """The scale, if anything is rated, and the three ratings."""
    scale = scale or _count(own_scale)
    first, second, third = (parse_rating(cell, scale) for cell in cells)
    return scale if first or second or third else None, first, second, third


@lru_cache(maxsize=4096)
def _person(cells: tuple[str, ...]) -> tuple[tuple[Value, Value, Value, Value], list[str]]:
    """The reviewer's details, and the fields that were filled but not understood."""
    age, sex, role, time = values = [
        parse(cell[:80]) for parse, cell in zip(_PERSON.values(), cells, strict=True)
    ]
    found = zip(_PERSON, cells, values, strict=True)
    return (age, sex, role, time), [field for field, cell, value in found if not value and not is_blank(cell)]


@lru_cache(maxsize=20_000)
def _label(cell: str) -> str | None:
    """A drug, condition or source."""
    if len(cell) > MAX_NAME_LENGTH:
        raise BadCellError(f"the name {shown(cell)}… is longer than {MAX_NAME_LENGTH} characters")
    label = " ".join(clean_text(cell).removeprefix("Condition:").split())
    # The UCI data set has this remnant of a page in place of some conditions.
    return None if is_blank(label) or label.endswith("found this comment helpful.") else label


@lru_cache(maxsize=1024)
def _count(cell: str) -> int | None:
    match = re.fullmatch(r"(\d{1,9}|\d{1,3}(?:[,. ]\d{3}){1,2})(?:[.,]0{1,2})?", cell.strip())
    return int(re.sub(r"\D", "", match[1])) if match else None
