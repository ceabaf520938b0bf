"""Reviews from a user's file."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from rxpulse_ml.text.repair import clean_text
from rxpulse_services.core.fields import MAX_NAME_LENGTH
from rxpulse_services.core.questions import OpenQuestionError
from rxpulse_services.names.ingredients import drug_name, is_known
from rxpulse_services.names.listings import Listing, product_listing
from rxpulse_services.records.cells import BadCellError, is_blank
from rxpulse_services.records.checks import Checks, UnusableReviewError, check_drug_name
from rxpulse_services.records.dates import parse_date
from rxpulse_services.records.headings import ASPECT_FIELDS, RATING_FIELDS, ColumnField
from rxpulse_services.records.ids import site_id
from rxpulse_services.records.layout import EVERYTHING, Layout
from rxpulse_services.records.layout import ReadOptions as ReadOptions
from rxpulse_services.records.ratings import parse_rating
from rxpulse_services.records.review import Review
from rxpulse_services.records.reviewers import DETAILS, details_of, reviewer_line
from rxpulse_services.records.texts import joined_text, review_text
from rxpulse_services.tables.base import Table

Stars = int | None

_SINGLE: tuple[ColumnField, ...] = ("text", "date", "condition", "helpful_votes", "source", "id", "reviewer")
_NOT_UNDERSTOOD = "not understood"


@dataclass(frozen=True)
class Rejected:
    line: int
    reason: str


class Texts(NamedTuple):
    table: Table
    text_of: Callable[[Sequence[str]], str]  # a row's cells
    places: Mapping[ColumnField, int]


def open_texts(path: Path, options: ReadOptions) -> Texts:
    """For scoring, where only the text must be beyond doubt."""
    layout = Layout(path, options, {"text"})
    if layout.questions:
        raise OpenQuestionError(*layout.questions)
    first, *others = places = [column.place for column in layout.columns.found["text"]]
    if others:
        return Texts(layout.table, lambda cells: joined_text([cells[at] for at in places]), layout.places)
    return Texts(layout.table, lambda cells: review_text(cells[first]), layout.places)


class ReviewFile:
    """Looks the file over when made, so whatever it leaves open is asked before any row is used."""

    def __init__(self, path: Path, options: ReadOptions, *, dates: bool = True) -> None:
        """Without `dates`, only texts and ratings are asked about."""
        self.layout = Layout(path, options, EVERYTHING if dates else {"text", *RATING_FIELDS})
        if self.layout.questions:
            raise OpenQuestionError(*self.layout.questions)
        self._checks = Checks()
        self._rounded = 0

    def __iter__(self) -> Iterator[tuple[int, str | None, Review] | Rejected]:
        """Each row's line, drug and review, or why it cannot be used."""
        for row in self.listed():
            yield row if isinstance(row, Rejected) else (row[0], row[1].name if row[1] else None, row[2])

    def listed(self) -> Iterator[tuple[int, Listing | None, Review] | Rejected]:
        """The same, with the drug as a listing."""
        layout, checks = self.layout, self._checks
        # A field that the file lacks reads the empty cell added to each row.
        single, names, stars, person = (
            itemgetter(*(layout.places.get(field, -1) for field in fields))
            for fields in (_SINGLE, ("drug", "brand", "ingredient"), ("scale", *ASPECT_FIELDS), DETAILS)
        )
        parts = [column.place for column in layout.columns.found.get("text", ())]
        joined, order, scale = len(parts) > 1, layout.date_order, layout.scale
        for line, cells, fault in layout.rows():
            if fault:
                yield Rejected(line, fault)
                continue
            cells.append("")
            text, date, condition, votes, source, id_, reviewer = single(cells)
            text = joined_text([cells[place] for place in parts]) if joined else clean_text(review_text(text))
            ratings, rounded, faults = _ratings(scale, *stars(cells))
            if faults and not text and not ratings[0]:
                yield Rejected(line, f"it has no text, and {faults[0][1]}")
                continue
            details, unread = details_of(person(cells))
            if reviewer:
                age, sex, role, time = (a or b for a, b in zip(details, reviewer_line(reviewer), strict=True))
                details = age, sex, role, time
            try:
                day, moment = parse_date(date, order)
            except BadCellError:
                day = moment = None
                unread = [*unread, "date"]
            review = Review(
                (source and _source(source)) or layout.source,
                text,
                site_id(id_) if id_ else None,
                day,
                moment,
                *ratings,
                *details,
                _label(condition),
                _count(votes),
            )
            if layout.kept:
                review.fields = {
                    name: value for name, at in layout.kept.items() if (value := _label(cells[at]))
                } or None
            try:
                listing = _listing(*names(cells))
                checks.check(review)
            except UnusableReviewError as error:
                yield Rejected(line, str(error))
                continue
            self._rounded += rounded
            if unread or faults:
                for field in (*unread, *(field for field, _ in faults)):
                    checks.doubt(field, _NOT_UNDERSTOOD)
            yield line, listing, review

    def warnings(self) -> list[str]:
        """About the file, and the rows read so far."""
        rounded = [f"{self._rounded:,} ratings were rounded to whole stars."] if self._rounded else []
        return [*self.layout.warnings, *rounded, *self._checks.warnings()]


# Cells that go together repeat together, so each combination is parsed once.
@lru_cache(maxsize=4096)
def _ratings(
    scale: int | None, own_scale: str, *cells: str
) -> tuple[tuple[Stars, Stars, Stars, Stars], int, list[tuple[ColumnField, str]]]:
    """The scale, if anything is rated, with the three ratings; how many were rounded; and the bad cells."""
    scale = scale or _count(own_scale)
    stars: list[Stars] = []
    rounded, faults = 0, []
    for field, cell in zip(ASPECT_FIELDS, cells, strict=True):
        try:
            rating = parse_rating(cell, scale)
        except BadCellError as error:
            rating = None
            faults.append((field, str(error)))
        stars.append(rating and rating.stars)
        rounded += bool(rating and rating.stars != rating.value)
    first, second, third = stars
    return (scale if any(stars) else None, first, second, third), rounded, faults


@lru_cache(maxsize=20_000)
def _listing(drug_cell: str, brand_cell: str, ingredient_cell: str) -> Listing | None:
    """Of a drug's column and a brand's, the brand is the name and the drug its ingredient."""
    drug, brand, ingredient = (_label(cell) for cell in (drug_cell, brand_cell, ingredient_cell))
    if not (name := brand or drug or ingredient):
        return None
    ingredient = ingredient or drug
    # A foreign or odd spelling of the ingredient must not part a known brand from its drug.
    if not ingredient or (is_known(drug_name(check_drug_name(name))) and not is_known(drug_name(ingredient))):
        return product_listing(check_drug_name(name))
    return product_listing(name, check_drug_name(ingredient))


@lru_cache(maxsize=256)
def _source(cell: str) -> str | None:
    return label.lower() if (label := _label(cell)) and len(label) <= MAX_NAME_LENGTH else None


@lru_cache(maxsize=20_000)
def _label(cell: str) -> str | None:
    """A drug, condition, source or kept value."""
    label = " ".join(clean_text(cell).removeprefix("Condition:").split())
    # The UCI data set has this remnant of a page in place of some conditions.
    return None if is_blank(label) or label.endswith("found this comment helpful.") else label


@lru_cache(maxsize=1024)
def _count(cell: str) -> int | None:
    match = re.fullmatch(r"(\d{1,9}|\d{1,3}(?:[,. ]\d{3}){1,2})(?:[.,]0{1,2})?", cell.strip())
    return int(re.sub(r"\D", "", match[1])) if match else None
