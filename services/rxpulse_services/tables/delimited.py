"""CSV and TSV, as people save them."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.base import FIRST_ROWS, Added, FindHeader, NoHeaderError, Row
from rxpulse_services.tables.cells import (
    FORMULA_OR_SPACE,
    PERHAPS_GUARDED,
    as_written,
    csv_cells,
    defused,
    from_text,
    quoted,
)
from rxpulse_services.tables.limits import MAX_COLUMNS, MAX_ROW_LENGTH, check_columns, too_long
from rxpulse_services.tables.source import Source

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"

csv.field_size_limit(2 * MAX_ROW_LENGTH)


def _reader(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _take_row(first: str, more: Iterator[str], separator: str) -> tuple[list[str], list[str] | None]:
    """The lines of the row that starts with `first`, and its cells unless a quotation mark is misplaced."""
    taken = [first]

    def lines() -> Iterator[str]:
        yield first
        for line in more:
            taken.append(line)
            yield line

    try:
        return taken, next(_reader(lines(), separator))
    except csv.Error:
        return taken, None


class _Mended(Row):
    """A row whose line does not hold exactly the header's cells, properly quoted."""


class _Reading(NamedTuple):
    """The first lines, cut at one separator."""

    separator: str
    rows: list[list[str]]
    starts: list[int]  # the lines before each row, and at last all that were read

    @classmethod
    def of(cls, lines: list[str], separator: str) -> "_Reading":
        reading = cls(separator, [], [0])
        while (done := reading.starts[-1]) < len(lines) and len(reading.rows) < FIRST_ROWS:
            taken, cells = _take_row(lines[done], islice(lines, done + 1, None), separator)
            reading.rows.append(as_written(lines[done], separator) if cells is None else cells)
            reading.starts.append(done + (1 if cells is None else len(taken)))
        return reading

    def evenness(self) -> tuple[float, int]:
        """A true separator cuts every row, and into equally many cells. At best 2, then that number."""
        widths = Counter(len(row) for row in self.rows if len(row) > 1)
        width, alike = max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))
        return (widths.total() + alike) / max(sum(map(bool, self.rows)), 1), width


def _readings(lines: list[str]) -> list[_Reading]:
    """By the best separator and as one column, the likelier first."""
    cut = max((_Reading.of(lines, separator) for separator in _SEPARATORS), key=_Reading.evenness)
    whole = _Reading.of(lines, _NO_SEPARATOR)
    text = "".join(lines)
    # In prose a space follows each comma.
    prose = text.count(f"{cut.separator} ") > 0.8 * text.count(cut.separator) and cut.evenness()[0] < 1.7
    return [whole, cut] if prose and len(next(filter(None, cut.rows), [])) == 1 else [cut, whole]


class DelimitedTable:
    def __init__(self, source: Source, find_header: FindHeader) -> None:
        self._source = source
        for reading in _readings([*chain.from_iterable(islice(source.blocks(), 4))]):
            check_columns(len(next(filter(None, reading.rows), [])))
            if (best := find_header([row[: MAX_COLUMNS + 1] for row in reading.rows])) is not None:
                break
        else:
            raise NoHeaderError()
        check_columns(len(reading.rows[best]))
        self.header = list(map(from_text, reading.rows[best]))
        self._title_lines, self._header_line = reading.starts[best : best + 2]
        # In a file of one column, a comma is part of the text.
        self._separator = reading.separator if len(self.header) > 1 else _NO_SEPARATOR
        self.ending = ".tsv" if self._separator == "\t" else ".csv"

    @property
    def share_read(self) -> float:
        return self._source.share_read

    def __iter__(self) -> Iterator[Row]:
        header, width, separator = self.header, len(self.header), self._separator
        block: list[str] = []
        start = end = self._header_line  # the last lines of the rows before and of this one
        earlier_lines = 0
        guarded = False  # whether an apostrophe stands before a formula in the lines in hand

        def blocks() -> Iterator[list[str]]:
            nonlocal block, earlier_lines, guarded
            open_length = 0
            for block in self._source.blocks(width):
                guarded = (guarded and end < earlier_lines) or bool(PERHAPS_GUARDED.search("".join(block)))
                yield block
                # Counts the blocks in which no row ended, so a row of many lines is limited too.
                open_length = open_length + sum(map(len, block)) if end <= earlier_lines else 0
                earlier_lines += len(block)
                if open_length > MAX_ROW_LENGTH and end < earlier_lines:
                    raise too_long(f"the row at line {end + 1:,}, whose quote may not be closed,")

        reader = _reader(islice(chain.from_iterable(blocks()), self._header_line, None), separator)
        while True:
            try:
                for cells in reader:
                    start, end = end, self._header_line + reader.line_num
                    if guarded and "\0'" in "\0" + "\0".join(cells):
                        cells = list(map(from_text, cells))
                    if not (cells and (cells[0].strip() or any(map(str.strip, cells)))) or cells == header:
                        continue
                    yield Row(start + 1, cells) if len(cells) == width else self._fitted(start + 1, cells)
                return
            except csv.Error:
                start, end = end, self._header_line + reader.line_num
                if end > start + 1:
                    # The quote has swallowed other rows, so their number is unknown.
                    raise InvalidInputError(
                        f"Line {start + 1} opens a quote that is not properly closed."
                    ) from None
                yield self._misquoted(end, block[end - earlier_lines - 1 if end > earlier_lines else -1])

    def _fitted(self, line: int, cells: list[str]) -> Row:
        width = len(self.header)
        if any(map(str.strip, cells[width:])):
            joined = [*cells[: width - 1], self._separator.join(cells[width - 1 :])]
            return _Mended(line, joined, f"{len(cells)} cells under {width} headings; quote the text")
        # Trailing empty cells may be left out, but a lone cell in a wide table is a footnote.
        fault = f"one cell under {width} headings" if len(cells) == 1 and width > 2 else None
        return _Mended(line, (cells + [""] * width)[:width], fault)

    def _misquoted(self, line: int, text: str) -> Row:
        """Such as `"Miracle" drug`. It is usable if the separators leave no doubt about its cells."""
        cells = as_written(text, self._separator)
        if len(cells) == len(self.header) and not any(cell.count('"') % 2 for cell in cells):
            return _Mended(line, cells)
        return _Mended(line, self._fitted(line, cells).cells, "a quotation mark is misplaced")

    def copy_with(self, columns: Mapping[str, type], batches: Iterable[Added], file: IO[bytes]) -> None:
        """Cells are added to each line as it stands, so its quotes, spaces and ending stay."""
        one_column = self._separator == _NO_SEPARATOR
        separator = "," if one_column else self._separator
        lines, done = self._source.lines(), 0
        text = io.TextIOWrapper(file, self._source.encoding, errors="replace", newline="")

        def copy_row(first: str, row: Row | None = None, added: str = "") -> str:
            nonlocal done
            taken, cells = _take_row(first, lines, self._separator)
            done += len(taken)
            return self._rewritten("".join(taken), cells, row, separator, added)

        for line in islice(lines, self._title_lines):
            text.write(self._rewritten(line, as_written(line, self._separator), None, separator, ""))
        done = self._title_lines
        names = separator.join(quoted(name, separator) for name in columns)
        text.write(copy_row(next(lines), Row(0, self.header), names))
        for rows, values in batches:
            written = []
            cells = (csv_cells(*pair, separator) for pair in zip(values, columns.values(), strict=True))
            tails = zip(*cells, strict=True)
            next_lines = [*(row.line for row in rows[1:]), 0]
            for row, added, next_line in zip(rows, map(separator.join, tails), next_lines, strict=True):
                while done + 1 < row.line:
                    written.append(copy_row(next(lines)))
                body = (line := next(lines)).rstrip("\r\n")
                # Most rows are one full line, and need no second parsing.
                if (
                    next_line == row.line + 1
                    and not (one_column or isinstance(row, _Mended))
                    and FORMULA_OR_SPACE.isdisjoint([cell[:1] for cell in row.cells])
                ):
                    written.append(f"{body}{separator}{added}{line[len(body) :]}")
                    done += 1
                else:
                    written.append(copy_row(line, row, added))
            text.write("".join(written))
        text.writelines(map(copy_row, lines))
        text.detach()

    def _rewritten(
        self, text: str, cells: list[str] | None, row: Row | None, separator: str, added: str
    ) -> str:
        """One row's text, changed only to defuse a formula or to fit under the header."""
        body = text.rstrip("\r\n")
        ending = text[len(body) :] or "\r\n"
        if cells is None or (row and len(cells) > len(row.cells)):
            cells = row.cells if row else as_written(body, self._separator)
            body = separator.join(quoted(defused(cell), separator) for cell in cells)
        elif separator != self._separator or any(defused(cell) != cell for cell in cells):
            spaced = next(csv.reader([body], delimiter=self._separator), []) if ' "' not in body else cells
            body = separator.join(quoted(defused(cell), separator) for cell in spaced)
        if not row:
            return body + ending
        return f"{body}{separator * (len(row.cells) - len(cells) + 1)}{added}{ending}"
