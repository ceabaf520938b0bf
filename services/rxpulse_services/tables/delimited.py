"""CSV and TSV, as people save them."""

import csv
from collections.abc import Iterator
from itertools import islice, product

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.base import TITLE_LINES, FindHeader, NoHeaderError, Row
from rxpulse_services.tables.source import MAX_LINE_LENGTH, Source

_SEPARATORS = ",\t;|"

csv.field_size_limit(MAX_LINE_LENGTH)


class DelimitedTable:
    def __init__(self, source: Source, find_header: FindHeader) -> None:
        self._source = source
        readings = list(product(enumerate(islice(source.lines(), TITLE_LINES), 1), _SEPARATORS))
        candidates = [
            next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            for (_, line), separator in readings
        ]
        if (best := find_header(candidates)) is None:
            raise NoHeaderError()
        self.header = candidates[best]
        (self._header_line, _), self._separator = readings[best]

    @property
    def share_read(self) -> float:
        return self._source.share_read

    def __iter__(self) -> Iterator[Row]:
        width = len(self.header)
        # In a file of one column, a comma is part of the text.
        separator = self._separator if width > 1 else "\x1f"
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
