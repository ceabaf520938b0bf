"""How a file is to be read: its columns, its scale and its order of dates, or what it leaves open."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.fields import AS_LIST, Name
from rxpulse_services.core.questions import Answer, Question
from rxpulse_services.records.cells import is_blank
from rxpulse_services.records.columns import FIELDS, Columns, column_names, headings_in
from rxpulse_services.records.dates import DateOrder, numeric_days, settle_order
from rxpulse_services.records.header import find_header, is_caption, wording_in
from rxpulse_services.records.headings import ASPECT_FIELDS, ColumnField
from rxpulse_services.records.ids import IdTrial
from rxpulse_services.records.ratings import settle_scale
from rxpulse_services.records.samples import Sample
from rxpulse_services.records.vocabulary import field_key
from rxpulse_services.tables.base import Row
from rxpulse_services.tables.limits import MAX_COLUMNS
from rxpulse_services.tables.opening import open_table

MAX_KEPT = 10
EVERYTHING: frozenset[ColumnField] = frozenset(FIELDS)

_ROWS_SAMPLED = 400
_CELLS_SAMPLED = 30_000
_ENOUGH_VALUES = 5
_CAPTION_ROWS = 2

Headings = Annotated[list[Name], AS_LIST, Field(max_length=MAX_COLUMNS)]


class ReadOptions(BaseModel):
    """Answers to what a file leaves open."""

    model_config = ConfigDict(extra="forbid")

    columns: dict[ColumnField, Name | Annotated[list[Name], Field(min_length=1)]] = Field(
        {}, description="The heading of a field's column. The text may have several, which are joined."
    )
    ignore: Headings = Field([], description="Columns that are not to be read.")
    keep: Headings = Field([], max_length=MAX_KEPT, description="Columns to store, to filter and group by.")
    scale: Literal[5, 10] | None = None
    date_order: DateOrder | None = None
    source: Name | None = None
    sheet: Name | None = Field(None, description="For a workbook with several tables.")

    def drug_given(self) -> str | None:
        return None

    def needs_drug_column(self) -> bool:
        return False


class Reading(BaseModel):
    """How a file was understood."""

    columns: dict[str, str] = Field({}, description="The heading of each field; `A + B` for a joined text.")
    kept_columns: dict[str, str] = Field({}, description="The heading of each kept field.")
    ignored_columns: list[str] = []
    sheet: str | None = None
    source: str
    scale: int | None = Field(description="Null if each row states its own, or the file leaves it open.")
    date_order: DateOrder | None = Field(None, description="Null if no date needs one.")


class Layout:
    """Reads the file through once, and asks only about the `wanted` fields."""

    def __init__(
        self, path: Path, options: ReadOptions, wanted: Set[ColumnField], any_table: bool = False
    ) -> None:
        """`any_table` takes even one that does not look like reviews."""
        self._options, self._wanted = options, wanted
        named = [name for choice in options.columns.values() for name in headings_in(choice)]
        finder = partial(find_header, [*named, *options.ignore, *options.keep], any_table=any_table)
        self.table = open_table(path, finder, options.sheet)
        self._captions = 0
        width = len(self.table.header)
        rows = list(islice(self._whole_rows(), max(50, min(_ROWS_SAMPLED, _CELLS_SAMPLED // width))))
        while self._captions < min(_CAPTION_ROWS, len(rows) - 1) and is_caption(rows[self._captions]):
            self._captions += 1
        self._caption = [*map(wording_in, rows[0])] if self._captions else [""] * width
        rows = rows[self._captions :]
        self._recognise(rows)
        # A column that is empty at first shows its kind only in later rows.
        if later := self._look_through(rows):
            before = self.places
            self._recognise([*rows, *later])
            if self.places != before:
                self._look_through([*rows, *later])
        self._settle()

    def rows(self) -> Iterator[Row]:
        return islice(self.table, self._captions, None)

    def used(self) -> dict[ColumnField, list[Sample]]:
        """The columns that are read, under the field that each was recognised or chosen as."""
        return {f: found for f, found in self.columns.found.items() if found[0].place in self.places.values()}

    def reading(self) -> Reading:
        used = {field: self.columns.found.get(field) or self.columns.found["rating"] for field in self.places}
        read = {column.place for columns in used.values() for column in columns} | set(self.kept.values())
        names = [column.name for column in self.columns.samples]
        return Reading(
            columns={field: " + ".join(column.name for column in columns) for field, columns in used.items()},
            kept_columns={field: names[place] for field, place in self.kept.items()},
            ignored_columns=[
                column.name
                for column in self.columns.samples
                if column.place not in read and (column.values or self.table.header[column.place])
            ],
            sheet=getattr(self.table, "sheet", None),
            source=self.source,
            scale=self.scale,
            date_order=self.date_order,
        )

    def _whole_rows(self) -> Iterator[list[str]]:
        return (cells for _, cells, fault in self.rows() if not fault)

    def _recognise(self, rows: list[list[str]]) -> None:
        options = self._options
        samples = [
            Sample(place, name, [row[place] for row in rows], self._caption[place])
            for place, name in enumerate(column_names(self.table.header))
        ]
        self.columns = Columns(samples, options.columns, options.ignore, options.keep, options.drug_given())
        self.places = {field: found[0].place for field in FIELDS if (found := self.columns.found.get(field))}
        if (overall := self.places.pop("rating", None)) is not None:
            self.places.setdefault("satisfaction", overall)
        if "date" not in self._wanted:
            self.places.pop("date", None)
        if options.source:
            self.places.pop("source", None)

    def _look_through(self, sampled: list[list[str]]) -> list[list[str]]:
        """Count what only the whole file shows. Returns rows that fill the columns left empty so far."""
        self._ratings: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._days: set[str] = set()
        guessed_id = None if "id" in self._options.columns or self.columns.from_us else self.columns.one("id")
        self._trial = guessed_id and IdTrial(guessed_id)
        places = self.places
        lacking = {c.place: _ENOUGH_VALUES for c in self.columns.samples if len(c.values) < _ENOUGH_VALUES}
        later: list[list[str]] = []
        if self._wanted == {"text"} and "text" in places:
            return later
        rows, skip = self._whole_rows(), len(sampled)
        while batch := list(islice(rows, _ROWS_SAMPLED)):
            for place in {places[field] for field in ASPECT_FIELDS if field in places}:
                for cell, count in Counter(map(itemgetter(place), batch)).items():
                    self._ratings[place][cell[:80]] += count
            if (place := places.get("date", -1)) >= 0:
                self._days.update(numeric_days(map(itemgetter(place), batch)))
            if self._trial:
                texts, drugs = places.get("text"), places.get("drug")
                self._trial.add(
                    *(
                        [row[at] if at is not None else "" for row in batch]
                        for at in (places["id"], texts, drugs)
                    )
                )
            for place, wanted in list(lacking.items()):
                if not any(map(itemgetter(place), batch)):
                    continue
                filled = [cells for cells in batch[skip:] if cells[place] and not is_blank(cells[place])][
                    :wanted
                ]
                later += filled
                lacking[place] -= len(filled)
                if not lacking[place]:
                    del lacking[place]
            skip = max(0, skip - len(batch))
        return later

    def _settle(self) -> None:
        options, columns, places = self._options, self.columns, self.places
        self.questions = [question for field, question in columns.questions if field in self._wanted]
        self.warnings = list(columns.warnings)
        self._ask_for_missing({field for field, _ in columns.questions} | places.keys())
        if self._trial and not self._trial.passed and "id" in places:
            name = columns.samples[places.pop("id")].name
            self.warnings.append(
                f"{name!r} does not tell the reviews apart, so it is not taken for their id."
            )
        self.kept = {_field_name(column): column.place for column in columns.kept}
        if len(self.kept) < len(columns.kept):
            raise InvalidInputError("Two kept columns would have the same name. Rename one in the file.")

        source, usual_scale = self._origin()
        self.source = (options.source or source).strip().lower()
        scale: int | Question | None = options.scale
        if not scale and "scale" not in places:
            scale = settle_scale(
                {columns.samples[at].name: cells for at, cells in self._ratings.items()}, usual_scale
            )
        order = options.date_order or settle_order(sorted(self._days))
        self.scale = None if isinstance(scale, Question) else scale
        self.date_order = None if isinstance(order, Question) else order
        self.questions += [open_ for open_ in (scale, order) if isinstance(open_, Question)]

    def _ask_for_missing(self, met: Set[ColumnField]) -> None:
        if "text" not in met:
            if "rating" not in self._wanted or met.isdisjoint(("rating", *ASPECT_FIELDS)):
                missing = "text or rating" if "rating" in self._wanted else "text"
                self.questions.append(
                    Question(f"The file has no {missing} column.", (Answer("column", field="text"),))
                )
            else:
                self.warnings.append("No text column was found, so only ratings are read.")
        if self._options.needs_drug_column() and met.isdisjoint(("drug", "brand", "ingredient")):
            self.questions.append(
                Question(
                    "The file has no drug column. Without one, its rows serve only as a data set.",
                    (Answer("drug"), Answer("column", field="drug"), Answer("dataset")),
                )
            )

    def _origin(self) -> tuple[str, int | None]:
        """The site whose columns these are, and the scale that such columns usually have."""
        if self.columns.from_webmd:
            return "webmd", 5
        if self.columns.from_drugs_com:
            return "drugs.com", 10
        rated = [self.columns.samples[place] for place in self._ratings]
        plain = [c.usual in ASPECT_FIELDS or c.hinted("stars") for c in rated]
        overall = "rating" in self.columns.found and "satisfaction" not in self.columns.found
        return "import", 5 if all(plain) or (any(plain) and not overall) else None


def _field_name(column: Sample) -> str:
    if column.person_share("reviewer") > 0.3:
        raise InvalidInputError(f"{column.name!r} holds reviewers' names, which are never stored.")
    return field_key(column.name) or f"column_{column.place + 1}"
