"""Excel workbooks."""

import marshal
import warnings
from collections.abc import Iterator
from itertools import islice
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.base import (
    FIRST_ROWS,
    MAX_COLUMNS,
    FindHeader,
    NoHeaderError,
    Row,
    WhichSheetError,
    cell_text,
)
from rxpulse_services.tables.source import Source

_EXCEL_ROWS = 2**20


class WorkbookTable:
    """Parsing a sheet is slow, so it is done once, into a temporary file of plain rows."""

    def __init__(self, source: Source, find_header: FindHeader, sheet: str | None) -> None:
        self._rows = TemporaryFile()  # noqa: SIM115 - lives as long as the table
        self._count = 0
        self.share_read = 0.0
        try:
            # openpyxl warns of every style or extension that it does not keep.
            with source.seekable() as file, warnings.catch_warnings(action="ignore"):
                source.check_size(sum(entry.file_size for entry in ZipFile(file).infolist()))
                self._read(load_workbook(file, read_only=True, data_only=True), find_header, sheet)
        except InvalidInputError:
            raise
        except Exception:  # zipfile and openpyxl meet damage with a dozen kinds of error
            raise InvalidInputError(
                "The file is not a whole XLSX workbook. Save it again, or unzip it."
            ) from None

    def __iter__(self) -> Iterator[Row]:
        self._rows.seek(0)
        for index in range(self._count):
            self.share_read = index / self._count
            yield Row(*marshal.load(self._rows))

    def _read(self, workbook: Any, find_header: FindHeader, wanted: str | None) -> None:
        headers = {}
        for sheet in workbook.worksheets:
            if sheet.title == wanted or (wanted is None and sheet.sheet_state == "visible"):
                top = list(islice(_cells(sheet), FIRST_ROWS))
                if (best := find_header(top)) is not None:
                    headers[sheet.title] = best, top[best]
        if len(headers) > 1 or (wanted and wanted not in workbook.sheetnames):
            raise WhichSheetError(list(headers or workbook.sheetnames))
        if not headers:
            raise NoHeaderError()
        [(title, (best, self.header))] = headers.items()
        self.sheet: str = title
        for line, cells in islice(enumerate(_cells(workbook[title]), 1), best + 1, _EXCEL_ROWS):
            if any(map(str.strip, cells)) and cells != self.header:
                marshal.dump((line, (cells + [""] * len(self.header))[: len(self.header)]), self._rows)
                self._count += 1


def visible_sheets(source: Source) -> list[str]:
    with source.seekable() as file, warnings.catch_warnings(action="ignore"):
        book = load_workbook(file, read_only=True)
        return [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _cells(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state too small a size, which would cut rows off
    for values in sheet.iter_rows(values_only=True):
        cells = list(map(cell_text, values[:MAX_COLUMNS]))
        while cells and not cells[-1]:
            cells.pop()
        yield cells
