"""Excel workbooks."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO, Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl.utils.cell import get_column_letter

from rxpulse_services.core.questions import OpenQuestionError, choice
from rxpulse_services.tables.base import (
    FIRST_ROWS,
    Added,
    FindHeader,
    NoHeaderError,
    Row,
    added_by_row,
)
from rxpulse_services.tables.source import Source
from rxpulse_services.tables.spool import SpooledRows
from rxpulse_services.tables.writing import xml_text
from rxpulse_services.tables.xlsx_parts import SheetRow, Workbook, open_workbook

_BLOCK = 2**16
_DIMENSION = re.compile(rb'(<(?:\w+:)?dimension ref="[A-Z]+\d+:)([A-Z]+)')


class WorkbookTable:
    ending = ".xlsx"

    def __init__(self, source: Source, find_header: FindHeader, sheet: str | None) -> None:
        self._source = source
        with open_workbook(source) as book:
            book.load_values()
            self.sheet, top = _find_table(book, find_header, sheet)
            self._header_line = top.number
            rows = (
                Row(row.number, row.cells)
                for row in book.rows(self.sheet)
                if row.number > top.number and any(map(str.strip, row.cells)) and row.cells != top.cells
            )
            self._rows = SpooledRows(source, rows, len(top.cells))
        self.header = top.cells + [""] * (self._rows.width - len(top.cells))

    @property
    def share_read(self) -> float:
        return self._rows.share_read

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def copy_with(self, columns: Mapping[str, type], batches: Iterable[Added], file: IO[bytes]) -> None:
        """Cells are put into the sheet's XML, and all else is copied: formulas, styles, charts and sheets."""
        added = chain([(Row(self._header_line, []), tuple(columns))], added_by_row(batches))
        with open_workbook(self._source) as book, ZipFile(file, "w", ZIP_DEFLATED) as copy:
            for part in dict.fromkeys(book.archive.namelist()):
                large = book.archive.getinfo(part).file_size > 2**27
                with book.archive.open(part) as old, copy.open(part, "w", force_zip64=large) as new:
                    if part == book.sheets[self.sheet].part:
                        rows = book.rows(self.sheet, values=False)
                        new.writelines(self._with_cells(old, rows, added, len(columns)))
                    shutil.copyfileobj(old, new)

    def _with_cells(
        self, old: IO[bytes], rows: Iterator[SheetRow], added: Iterable[tuple[Row, Sequence[Any]]], count: int
    ) -> Iterator[bytes]:
        first, last = len(self.header) + 1, len(self.header) + count
        letters = list(map(get_column_letter, range(first, last + 1)))
        for (line, _, _), values in added:
            row = next(row for row in rows if row.number == line)
            # Empty cells that only carry a style make way for ours.
            cut = next((start for column, start in row.starts if column >= first), row.end)
            resume = next((start for column, start in row.starts if column > last), row.end)
            if not old.tell():
                start = old.read(min(cut, _BLOCK))
                yield _DIMENSION.sub(
                    lambda found: found[1] + _later(found[2], letters[-1].encode()), start, 1
                )
            while block := old.read(min(max(cut - old.tell(), 0), _BLOCK)):
                yield block
            old.seek(max(resume, old.tell()))
            cells = (
                _cell(row.prefix, f"{letter}{line}", value)
                for letter, value in zip(letters, values, strict=True)
            )
            yield "".join(cells).encode()


def visible_sheets(source: Source) -> list[str]:
    with open_workbook(source) as book:
        return [name for name, sheet in book.sheets.items() if sheet.visible]


def _find_table(book: Workbook, find_header: FindHeader, wanted: str | None) -> tuple[str, SheetRow]:
    headers = {}
    for name, sheet in book.sheets.items():
        if name == wanted or (wanted is None and sheet.visible):
            top = list(islice((row for row in book.rows(name) if row.cells), FIRST_ROWS))
            if (best := find_header([row.cells for row in top])) is not None:
                headers[name] = top[best]
    if len(headers) > 1:
        raise OpenQuestionError(choice("Several sheets hold a table.", "sheet", *headers))
    if wanted and book.sheets and wanted not in book.sheets:
        raise OpenQuestionError(choice(f"The workbook has no sheet {wanted!r}.", "sheet", *book.sheets))
    if not headers:
        raise NoHeaderError()
    return headers.popitem()


def _later(one: bytes, other: bytes) -> bytes:
    return max(one, other, key=lambda letters: (len(letters), letters))


def _cell(x: str, place: str, value: Any) -> str:
    """`x` is the sheet's namespace prefix. An inline string is never a formula."""
    if value is None or value == "":
        return ""
    if isinstance(value, int | float):
        kind = "b" if isinstance(value, bool) else "n"
        return f'<{x}c r="{place}" t="{kind}"><{x}v>{value + 0}</{x}v></{x}c>'
    text = escape(xml_text(str(value)))
    return f'<{x}c r="{place}" t="inlineStr"><{x}is><{x}t>{text}</{x}t></{x}is></{x}c>'
