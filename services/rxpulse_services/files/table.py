"""The rows of a delimited text file, as people save it."""

import csv
import gzip
import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.files.columns import ColumnField, fields_in

MAX_FILE_BYTES = 2 * 2**30
MAX_LINE_LENGTH = 2**20
_SEPARATORS = ",\t;|"
_TITLE_LINES = 50

csv.field_size_limit(MAX_LINE_LENGTH)


class Row(NamedTuple):
    line: int
    cells: list[str]  # as many as the header has
    fault: str | None = None


class Table:
    """Finds the header and separator at once; reads the rows anew on each iteration."""

    def __init__(self, path: Path, chosen: Mapping[ColumnField, str]) -> None:
        if not path.is_file():
            raise InvalidInputError(f"{path} is not a file.")
        self._path = path
        self._size = path.stat().st_size
        self.share_read = 0.0
        # The header is the line that names the most fields; whatever stands above it is a title.
        best = 0
        for number, line in enumerate(islice(self._lines(), _TITLE_LINES), 1):
            for separator in _SEPARATORS:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                # Words in a review must not outvote a short header above them.
                named = len(set(fields_in(cells, chosen)) - {None})
                if named > best and (not best or named > 1):
                    best, self._header_line, self.separator, self.header = named, number, separator, cells
        if not best:
            raise InvalidInputError(
                "No header row was found. The file must be CSV or TSV with a column such as text, review "
                "or comment; name another with --column text=NAME."
            )

    def __iter__(self) -> Iterator[Row]:
        width = len(self.header)
        # In a file of one column, a comma is part of the text.
        separator = self.separator if width > 1 else "\x1f"
        lines = islice(self._lines(), self._header_line, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        while True:
            before = reader.line_num
            line = self._header_line + before + 1
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                if reader.line_num > before + 1:
                    # The quote has swallowed other rows, so their number is unknown.
                    raise InvalidInputError(
                        f"Line {line} opens a quote that is not properly closed."
                    ) from None
                yield Row(line, [""] * width, "a quotation mark is misplaced")
                continue
            if not any(map(str.strip, cells)) or cells == self.header:
                continue
            if len(cells) == width:
                yield Row(line, cells)
            elif any(map(str.strip, cells[width:])):
                joined = [*cells[: width - 1], separator.join(cells[width - 1 :])]
                yield Row(line, joined, f"{len(cells)} cells under {width} headings; quote the text")
            else:
                # Trailing empty cells may be left out, but a lone cell in a wide table is a footnote.
                fault = f"one cell under {width} headings" if len(cells) == 1 and width > 2 else None
                yield Row(line, (cells + [""] * width)[:width], fault)

    def _lines(self) -> Iterator[str]:
        # Review text shrinks about threefold, so a hundredfold is a bomb.
        allowed = min(max(100 * self._size, 100 * 2**20), 4 * MAX_FILE_BYTES)
        with self._path.open("rb") as raw:
            content = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
            with TextIOWrapper(content, encoding="utf-8-sig", newline="") as text:
                try:
                    for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
                        allowed -= len(line) + 20  # a line's overhead counts, or blank ones would be free
                        if allowed < 0 or len(line) == MAX_LINE_LENGTH:
                            raise InvalidInputError(f"The file is too large at line {number}. Split it.")
                        if not number % 1024:
                            self.share_read = raw.tell() / self._size
                        yield line
                except UnicodeDecodeError:
                    raise InvalidInputError('The file is not UTF-8 text. Save it as "CSV UTF-8".') from None
                except (EOFError, zlib.error, gzip.BadGzipFile):
                    raise InvalidInputError("The gzip file is damaged or cut short. Copy it again.") from None
