"""Opening any table. The content tells the format, since an upload's name proves nothing."""

import re
from pathlib import Path
from typing import Literal

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.base import FindHeader, Table
from rxpulse_services.tables.delimited import DelimitedTable
from rxpulse_services.tables.source import Source

Format = Literal["delimited", "json", "xlsx", "xls", "parquet", "html"]

_STARTS: dict[Format, bytes] = {
    "xlsx": rb"PK\x03\x04",
    "xls": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1",
    "json": rb'(?:\xef\xbb\xbf)?\s*(?:(?:#|//|```).*\n\s*)?(?:\[\s*[][{]|\{\s*")',
    "html": rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|!--)",
}


def format_of(source: Source) -> Format:
    with source.open() as content:
        start = content.read(1024).translate(None, b"\0\xfe\xff")  # so UTF-16 starts as ASCII does
    return next((name for name, pattern in _STARTS.items() if re.match(pattern, start)), "delimited")


def sheets_of(path: Path) -> list[str]:
    """A workbook's visible sheets. Other formats have none."""
    if format_of(source := Source(path)) != "xlsx":
        return []
    from rxpulse_services.tables.workbook import visible_sheets

    return visible_sheets(source)


def open_table(path: Path, find_header: FindHeader, sheet: str | None = None) -> Table:
    """Each format's library is imported only for a file that needs it."""
    source = Source(path)
    match format_of(source):
        case "delimited":
            return DelimitedTable(source, find_header)
        case "json":
            from rxpulse_services.tables.json import RecordTable

            return RecordTable(source, find_header)
        case "xlsx":
            from rxpulse_services.tables.workbook import WorkbookTable

            return WorkbookTable(source, find_header, sheet)
        case "parquet":
            from rxpulse_services.tables.parquet import ParquetTable

            return ParquetTable(source, find_header)
        case "xls":
            raise InvalidInputError(
                "This is an old or password-protected Excel file. Save it as plain XLSX or CSV."
            )
        case "html":
            raise InvalidInputError(
                "This is a web page, not a table. Only `import` reads a saved WebMD page."
            )
