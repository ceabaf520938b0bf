"""What every format offers."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import IO, Any, NamedTuple, Protocol

from rxpulse_services.core.questions import Answer, OpenQuestionError, Question

FIRST_ROWS = 150
_WHICH_TEXT = Question("No header was found above a column of reviews.", (Answer("column", field="text"),))

# Given a table's first rows (any title, the header, then data), the position of its header, if it has one.
# JSON and Parquet know their header: it comes first, and None means that this is not the table sought.
FindHeader = Callable[[Sequence[Sequence[str]]], int | None]


class Row(NamedTuple):
    line: int  # the line, row or record number that the user sees
    cells: list[str]  # as many as the header has
    fault: str | None = None


class Added(NamedTuple):
    """New columns for some rows of a table."""

    rows: list[Row]
    columns: Sequence[Sequence[Any]]


class Table(Protocol):
    """Knows its header at once, and reads the rows anew on each iteration."""

    header: list[str]
    ending: str  # what a file of this format is usually named, such as ".csv"

    @property
    def share_read(self) -> float: ...

    def __iter__(self) -> Iterator[Row]: ...

    def copy_with(self, columns: Mapping[str, type], batches: Iterable[Added], file: IO[bytes]) -> None:
        """Write the file as it is, with more columns. `batches` hold every row, in order."""


def added_by_row(batches: Iterable[Added]) -> Iterator[tuple[Row, tuple[Any, ...]]]:
    for rows, columns in batches:
        yield from zip(rows, zip(*columns, strict=True), strict=True)


def distinct(header: Iterable[str]) -> list[str]:
    """The headings as keys: a missing or repeated one gets its column's number."""
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        while not name or name in names:
            name = f"{name or 'column'}_{number}"
        names[name] = None
    return list(names)


class NoHeaderError(OpenQuestionError):
    """Takes its question as an argument, because unpickling passes it back."""

    def __init__(self, question: Question = _WHICH_TEXT) -> None:
        super().__init__(question)


def cell_text(value: object) -> str:
    """A typed value as a CSV file would hold it, so that every format is read by the same rules."""
    if isinstance(value, str):
        return (
            value if value.isascii() else value.encode(errors="ignore").decode()
        )  # JSON allows lone surrogates
    if value is None or value != value:
        return ""
    if isinstance(value, datetime):
        # A spreadsheet keeps time as a fraction of a day, which can fall a hair short of the second.
        moment = (value + timedelta(milliseconds=2)).replace(tzinfo=None)
        return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return json.dumps(value, default=str) if isinstance(value, list | dict) else str(value)
