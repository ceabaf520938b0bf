"""CSV and TSV, as people save them."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.base import FIRST_ROWS, FindHeader, NoHeaderError, Row
from rxpulse_services.tables.source import MAX_LINE_LENGTH, Source

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"

csv.field_size_limit(MAX_LINE_LENGTH)


class _Reading(NamedTuple):
    """The first lines, cut at one separator."""

    separator: str
    rows: list[list[str]]
    ends: list[int]  # each row's last line

    @classmethod
    def of(cls, lines: list[str], separator: str) -> "_Reading":
        reading, done = cls(separator, [], []), 0
        while done < len(lines) and len(reading.rows) < FIRST_ROWS:
            reader = csv.reader(
                islice(lines, done, None), delimiter=separator, skipinitialspace=True, strict=True
            )
            try:
                reading.rows.append(next(reader))
                done += reader.line_num
            except csv.Error:
                reading.rows.append(next(csv.reader([lines[done]], delimiter=separator)))
                done += 1
            reading.ends.append(done)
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
        size, lines = 0, []
        for line in islice(source.lines(), 10 * FIRST_ROWS):
            lines.append(line)
            if (size := size + len(line)) > MAX_LINE_LENGTH // 4:
                break
        for reading in _readings(lines):
            if (best := find_header(reading.rows)) is not None:
                self.header = reading.rows[best]
                self._header_line, self._separator = reading.ends[best], reading.separator
                return
        raise NoHeaderError()

    @property
    def share_read(self) -> float:
        return self._source.share_read

    def __iter__(self) -> Iterator[Row]:
        width = len(self.header)
        # In a file of one column, a comma is part of the text.
        separator = self._separator if width > 1 else _NO_SEPARATOR
        lines = islice(self._source.lines(), self._header_line, None)
        last = ""
        reader = csv.reader(
            (last := text for text in lines), delimiter=separator, skipinitialspace=True, strict=True
        )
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
                as_written = last.rstrip("\r\n").split(separator, width - 1)
                yield Row(line, (as_written + [""] * width)[:width], "a quotation mark is misplaced")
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
