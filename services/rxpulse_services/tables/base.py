"""What every format offers."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple, Protocol

from rxpulse_ml.errors import InvalidInputError

FIRST_ROWS = 150
MAX_COLUMNS = 1000

# Given a table's first rows (any title, the header, then data), the position of its header, if it has one.
# JSON and Parquet know their header: it comes first, and None means that this is not the table sought.
FindHeader = Callable[[Sequence[Sequence[str]]], int | None]


class Row(NamedTuple):
    line: int  # the line, row or record number that the user sees
    cells: list[str]  # as many as the header has
    fault: str | None = None


class Table(Protocol):
    """Knows its header at once, and reads the rows anew on each iteration."""

    header: list[str]

    @property
    def share_read(self) -> float: ...

    def __iter__(self) -> Iterator[Row]: ...


class NoHeaderError(InvalidInputError):
    """Takes its message as an argument, because unpickling passes it back."""

    def __init__(
        self,
        message: str = "No header was found. The file needs a column such as text, review or comment; "
        "name another with --column text=NAME.",
    ) -> None:
        super().__init__(message)


class WhichSheetError(InvalidInputError):
    def __init__(self, sheets: list[str]) -> None:
        super().__init__(f"Choose a sheet with --sheet: {', '.join(sheets)}.")
        self.sheets = sheets

    def __reduce__(self) -> tuple[type, tuple[list[str]]]:
        return type(self), (self.sheets,)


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
        return (value + timedelta(milliseconds=2)).replace(tzinfo=None).isoformat(" ", "seconds")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return json.dumps(value, default=str) if isinstance(value, list | dict) else str(value)


def flatten(record: Mapping[str, object]) -> dict[str, object]:
    """One level of nesting becomes columns such as `ratings.satisfaction`."""
    flat: dict[str, object] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{name}.{inner}": item for inner, item in value.items()}
        else:
            flat[name] = value
    return flat
