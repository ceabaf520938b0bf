"""JSON and JSON Lines."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO, Any

import ijson

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.base import (
    FIRST_ROWS,
    MAX_COLUMNS,
    FindHeader,
    NoHeaderError,
    Row,
    cell_text,
    flatten,
)
from rxpulse_services.tables.source import MAX_LINE_LENGTH, Source

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_EVENTS_SEARCHED = 10_000


class RecordTable:
    """A list of objects, bare or under a key, or one object a line. The header is every key that occurs."""

    def __init__(self, source: Source, find_header: FindHeader) -> None:
        self._source = source
        self._list = None if self._has_an_object_a_line() else self._find_list()
        keys: dict[str, None] = {}
        for _, record in self._records():
            keys |= dict.fromkeys(record or ())
            if len(keys) > MAX_COLUMNS:
                raise InvalidInputError(
                    f"The JSON has over {MAX_COLUMNS:,} fields. Write one object for each review."
                )
        self._keys = list(keys)
        self.header = list(map(cell_text, keys))
        if find_header([self.header, *(row.cells for row in islice(self, FIRST_ROWS))]) is None:
            raise NoHeaderError()

    @property
    def share_read(self) -> float:
        return self._source.share_read

    def __iter__(self) -> Iterator[Row]:
        for number, record in self._records():
            cells = [cell_text((record or {}).get(key)) for key in self._keys]
            yield Row(number, cells, "it is not a JSON object" if record is None else None)

    def _has_an_object_a_line(self) -> bool:
        with self._content() as content:
            start = content.read(MAX_LINE_LENGTH).lstrip()
        # Objects on lines of their own stand in a list, or under a key, only after a bracket.
        for line in start.splitlines()[:3]:
            with suppress(ValueError, RecursionError):
                record = json.loads(line)
                return isinstance(record, dict) and not _holds_a_list_of_reviews(record)
            if line.lstrip().startswith(b"[") or line.rstrip().endswith((b"[", b"{")):
                break
        return False

    def _find_list(self) -> str:
        """The path of the list of objects with the most text. Without one, the document is one review."""
        sizes: Counter[str] = Counter()
        with self._content() as content:
            for path, event, value in islice(ijson.parse(content, multiple_values=True), _EVENTS_SEARCHED):
                if (path, event) == ("", "start_array"):
                    return "item"
                if event == "string" and ".item." in path:
                    sizes[path.partition(".item.")[0] + ".item"] += len(value)
        return max(sizes, key=sizes.__getitem__, default="")

    def _records(self) -> Iterator[tuple[int, dict[str, object] | None]]:
        for number, value in self._document() if self._list is not None else self._lines():
            yield number, flatten(value) if isinstance(value, dict) else None

    def _document(self) -> Iterator[tuple[int, Any]]:
        with self._content() as content:
            yield from enumerate(ijson.items(content, self._list, multiple_values=True), 1)

    def _lines(self) -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(self._source.lines(), 1):
            try:
                if line.strip():
                    yield number, json.loads(line)
            except (ValueError, RecursionError):
                yield number, None

    @contextmanager
    def _content(self) -> Iterator[IO[bytes]]:
        with self._source.open() as content:
            if content.peek(3).startswith(_BYTE_ORDER_MARK):
                content.read(3)
            try:
                yield content
            except ijson.JSONError:
                raise InvalidInputError(
                    "The JSON is cut short or not valid: it may hold no NaN, comment or trailing comma."
                    " Export it again."
                ) from None


def _holds_a_list_of_reviews(record: dict[str, Any]) -> bool:
    lists = (value for value in flatten(record).values() if isinstance(value, list) and value)
    return any(isinstance(items[0], dict) and 2 * len(str(items)) > len(str(record)) for items in lists)
