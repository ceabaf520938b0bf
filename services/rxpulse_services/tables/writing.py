"""A table as CSV, TSV, XLSX, JSON Lines or Parquet, a piece at a time."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Literal, NamedTuple

from pydantic_core import to_json

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.cells import as_text
from rxpulse_services.tables.output import replacing

FileFormat = Literal["csv", "tsv", "xlsx", "jsonl", "parquet"]

MEDIA_TYPES: dict[FileFormat, str] = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
}
_ENDINGS: dict[str, FileFormat] = {"": "csv", ".txt": "csv", ".ndjson": "jsonl"}
_ENDINGS |= {f".{name}": name for name in MEDIA_TYPES}
_ROWS_AT_ONCE = 5000
_ROWS_PER_SHEET = 1_048_575
_ROWS_MEASURED, _WIDEST_COLUMN = 100, 60
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


class Table(NamedTuple):
    columns: Mapping[str, type]
    rows: Iterable[Sequence[Any]]

    @classmethod
    def of(cls, records: Sequence[Mapping[str, Any]], always: Sequence[str] = ("drug",)) -> "Table":
        """From rows in memory, whose values give the columns' types."""
        names = list(dict.fromkeys(name for record in records for name in record)) or always
        kinds = {n: next((type(r[n]) for r in records if r.get(n) is not None), str) for n in names}
        return cls(kinds, [[record.get(name) for name in names] for record in records])


def encode(table: Table, file_format: FileFormat) -> Iterator[bytes]:
    match file_format:
        case "csv" | "tsv":
            return delimited(table.columns, table.rows, "," if file_format == "csv" else "\t")
        case "jsonl":
            lines = (to_json(dict(zip(table.columns, row, strict=True))) + b"\n" for row in table.rows)
            return map(b"".join, _batches(lines))
        case "xlsx":
            return _workbook(table)
        case "parquet":
            return _parquet(table)


def write_table(table: Table, path: Path) -> None:
    """The name's ending chooses the format."""
    if path.suffix.lower() not in _ENDINGS:
        raise InvalidInputError(f"End the output's name with one of: .{', .'.join(MEDIA_TYPES)}.")
    with replacing(path) as draft, draft.open("wb") as file:
        pieces = encode(table, file_format := _ENDINGS[path.suffix.lower()])
        file.writelines(for_excel(pieces) if file_format in ("csv", "tsv") else pieces)


def _batches(rows: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(rows)
    return iter(lambda: list(islice(remaining, _ROWS_AT_ONCE)), [])


def delimited(header: Iterable[str], rows: Iterable[Sequence[Any]], separator: str) -> Iterator[bytes]:
    def lines(rows: Iterable[Iterable[Any]]) -> bytes:
        buffer = io.StringIO()
        safe = ([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        csv.writer(buffer, delimiter=separator).writerows(safe)
        return buffer.getvalue().encode()

    yield lines([header])
    yield from map(lines, _batches(rows))


def for_excel(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """CSV with the byte order mark without which Excel garbles UTF-8. A short file in ASCII needs none."""
    start = list(islice(pieces, 3))
    if len(start) == 3 or not all(map(bytes.isascii, start)):
        yield codecs.BOM_UTF8
    yield from start
    yield from pieces


def xml_text(text: str) -> str:
    """Without what XML cannot hold, and with Excel's escape before what only looks like one."""
    return _LIKE_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub(" ", text))


def _workbook(table: Table) -> Iterator[bytes]:
    """A zip file cannot be sent before it is whole, so this one goes through the disk."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils.cell import get_column_letter

    book, rest = Workbook(write_only=True), iter(table.rows)
    first = list(islice(rest, _ROWS_MEASURED))

    def new_sheet() -> Any:
        sheet = book.create_sheet()
        sheet.freeze_panes = "A2"
        # A spreadsheet fits no column by itself. It cuts headings short, and shows a date as ####.
        for number, values in enumerate(zip(table.columns, *first, strict=False), 1):
            longest = max(len(f"{value:g}" if isinstance(value, float) else str(value)) for value in values)
            sheet.column_dimensions[get_column_letter(number)].width = min(longest + 2, _WIDEST_COLUMN)
        sheet.append([cell(sheet, name) for name in table.columns])
        return sheet

    def cell(sheet: Any, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        value = xml_text(value)
        if not value.startswith(("=", "#")):
            return value
        typed = WriteOnlyCell(sheet, value)
        typed.data_type = "s"  # else it would be a formula or an error value
        return typed

    sheet = new_sheet()
    for number, row in enumerate(chain(first, rest)):
        if number and not number % _ROWS_PER_SHEET:
            sheet = new_sheet()
        sheet.append([cell(sheet, value) for value in row])
    with TemporaryFile() as file:
        book.save(file)
        file.seek(0)
        yield from iter(partial(file.read, 2**20), b"")


def arrow_schema(columns: Mapping[str, type]) -> Any:
    import pyarrow as pa

    kinds = {
        bool: pa.bool_(),
        int: pa.int64(),
        float: pa.float64(),
        date: pa.date32(),
        datetime: pa.timestamp("us"),
    }
    return pa.schema({name: kinds.get(kind, pa.string()) for name, kind in columns.items()})


def _parquet(table: Table) -> Iterator[bytes]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    schema = arrow_schema(table.columns)
    sink = io.BytesIO()
    # The writer counts its own position, so what has been sent can be dropped.
    with ParquetWriter(sink, schema, compression="zstd") as writer:
        for rows in _batches(table.rows):
            writer.write_batch(pa.record_batch([*map(list, zip(*rows, strict=True))], schema=schema))
            yield sink.getvalue()
            sink.seek(0)
            sink.truncate()
    yield sink.getvalue()
