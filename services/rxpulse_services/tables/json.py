"""JSON and JSON Lines."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from typing import IO, Any

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.base import (
    FIRST_ROWS,
    Added,
    FindHeader,
    NoHeaderError,
    Row,
    added_by_row,
    cell_text,
    distinct,
)
from rxpulse_services.tables.json_layouts import Layout, layouts, lists_in, text_length
from rxpulse_services.tables.json_walk import Node, Trail, head, to_text, walk
from rxpulse_services.tables.limits import (
    MAX_DEPTH,
    MAX_ROW_LENGTH,
    MAX_VALUES,
    VALUE_COST,
    check_columns,
    too_deep,
    too_large,
    too_many_values,
)
from rxpulse_services.tables.source import Source
from rxpulse_services.tables.spool import Spool, SpooledRows

_MAX_KEY_LENGTH = 1000
_NESTING = (dict, list)
_SCHEMA_TYPES = {int: "number", float: "number", bool: "boolean"}  # pandas' integers allow no null


class _UnevenColumnsError(InvalidInputError):
    pass


class RecordTable:
    """One object a line, or a table anywhere in a document. The header is every key that occurs."""

    def __init__(self, source: Source, find_header: FindHeader) -> None:
        self._source = source
        refusal: InvalidInputError = NoHeaderError()
        for layout in self._candidates():
            self._layout = layout
            self._places: dict[str, int] = {}
            try:
                self._rows = SpooledRows(source, self._read())
            except _UnevenColumnsError as error:
                refusal = error
                continue
            self.header = list(map(cell_text, self._places))
            if find_header([self.header, *(row.cells for row in islice(self, FIRST_ROWS))]) is not None:
                self.ending = ".json" if self._layout else ".jsonl"
                return
        raise refusal

    @property
    def share_read(self) -> float:
        return self._rows.share_read

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def _candidates(self) -> Iterator[Layout | None]:
        """None stands for an object a line."""
        with self._source.text() as text:
            start = text.read(MAX_ROW_LENGTH).lstrip()
        lines = [line for line in start.split("\n", FIRST_ROWS)[:FIRST_ROWS] if line.strip()]
        for position, line in enumerate(lines[:3]):
            if len(lines) > 1 and not line.startswith("[") and isinstance(_parsed(line), dict):
                if position == 0 and (paged := _pages(lines)):
                    yield paged
                yield None
                return
            # Objects on lines of their own stand in a list, or under a key, only after a bracket.
            if line.lstrip().startswith("[") or line.rstrip().endswith(("[", "{")):
                break
        if len(lines) == 1 and _is_one_record(lines[0]):
            yield None
        else:
            yield from layouts(head(self._source))

    def _read(self) -> Iterator[Row]:
        for number, record in self._records():
            if not isinstance(record, dict):
                yield Row(number, [], "it is not a JSON object")
                continue
            cells = [""] * len(self._places)
            for key, value in _flattened(record):
                if (place := self._places.setdefault(key, len(cells))) == len(cells):
                    check_columns(place + 1)
                    cells.append(cell_text(value))
                else:
                    cells[place] = cell_text(value)
            yield Row(number, cells)

    def _records(self) -> Iterator[tuple[int, Any]]:
        if self._layout is None:
            return self._lines()
        nodes = (part for part in walk(self._source, self._layout.pattern) if isinstance(part, Node))
        values = (node.value for node in nodes)
        match self._layout.kind:
            case "records":
                return enumerate(values, 1)
            case "rows":
                return enumerate(_named(values, self._layout.names or next(values, [])), 1)
            case "columns":
                return enumerate(self._transposed(nodes), 1)

    def _lines(self) -> Iterator[tuple[int, Any]]:
        values = 0
        for number, line in enumerate(self._source.lines(), 1):
            if line.strip():
                values += line.count(",") // 4  # parsed in C, so cheaper than a document's
                self._source.check_size(values * VALUE_COST)
                yield number, _parsed(line)

    def _transposed(self, cells: Iterator[Node]) -> Iterator[dict[str, Any]]:
        spool, columns = Spool(), {}
        for name, column in groupby(cells, lambda cell: cell.trail[0]):
            columns[str(name)] = spool.write((cell.trail[1], cell.value) for cell in column)
            check_columns(len(columns))
        self._labels = spool, next(iter(columns.values()), [])
        try:
            for row in zip(*map(spool.read, columns.values()), strict=True):
                labels, values = zip(*row, strict=True)
                if labels.count(labels[0]) < len(labels):
                    raise ValueError
                yield dict(zip(columns, values, strict=True))
        except ValueError:
            raise _UnevenColumnsError(
                "The JSON's columns do not have the same rows. Write one object for each review."
            ) from None

    def copy_with(self, columns: Mapping[str, type], batches: Iterable[Added], file: IO[bytes]) -> None:
        added = (values for _, values in added_by_row(batches))
        if self._layout is None:
            parts = self._lines_with(columns, added)
        elif self._layout.kind == "columns":
            parts = self._columns_with(columns, added)
        else:
            parts = self._document_with(self._layout, columns, added)
        # A lone surrogate goes out as the escape that it came in as.
        file.writelines(part.encode(errors="backslashreplace") for part in parts)

    def _lines_with(self, names: Iterable[str], added: Iterator[tuple[Any, ...]]) -> Iterator[str]:
        for line in self._source.lines():
            ours = dict(zip(names, next(added), strict=True)) if line.strip() else {}
            if isinstance(record := _parsed(line), dict):
                theirs, _, ending = line.rpartition("}")
                line = f"{theirs}{', ' if record else ''}{to_text(ours)[1:]}{ending}"
            yield line

    def _document_with(
        self, layout: Layout, columns: Mapping[str, type], added: Iterator[tuple[Any, ...]]
    ) -> Iterator[str]:
        # pandas reads only the columns that its "split" and "table" layouts declare.
        declared: dict[Trail, list[Any]] = {}
        if layout.names:
            declared["columns",] = list(columns)
        elif layout.pattern == ("data", None):
            types = (_SCHEMA_TYPES.get(kind, "string") for kind in columns.values())
            declared["schema", "fields"] = [
                {"name": n, "type": t} for n, t in zip(columns, types, strict=True)
            ]
        if layout.kind == "rows" and not layout.names:
            added = chain([tuple(columns)], added)
        width = len(layout.names or ())
        for part in walk(self._source, layout.pattern, declared):
            if isinstance(part, str):
                yield part
                continue
            value, ours = part.value, next(added)
            if isinstance(value, dict):
                value |= zip(columns, ours, strict=True)
            elif isinstance(value, list) and layout.kind == "rows":
                width = width or len(value)
                value = [*value[:width], *[None] * (width - len(value)), *ours, *value[width:]]
            yield to_text(value)

    def _columns_with(self, names: Iterable[str], added: Iterator[tuple[Any, ...]]) -> Iterator[str]:
        spool, labels = self._labels
        ours = spool.write(added)
        closing = ""  # the document's last brace waits for our columns
        for part in walk(self._source, (None, None)):
            if part != "\n":
                yield closing
                closing = part if isinstance(part, str) else to_text(part.value)
        keyed = isinstance(next(spool.read(labels))[0], str)
        for place, name in enumerate(names):
            yield f",\n{to_text(name)}: {'{' if keyed else '['}"
            for number, ((label, _), values) in enumerate(zip(*map(spool.read, (labels, ours)), strict=True)):
                yield (", " if number else "") + (f"{to_text(label)}: " if keyed else "")
                yield to_text(values[place])
            yield "}" if keyed else "]"
        yield "}\n"


def _parsed(line: str) -> Any:
    """None for a line that is not JSON."""
    try:
        value = json.loads(line)
    except ValueError:
        return None
    except RecursionError:
        raise too_deep() from None
    if len(line) > MAX_VALUES or line.count("[") + line.count("{") > MAX_DEPTH:
        level, count = [value], 0
        for _ in range(MAX_DEPTH + 1):
            nested = (
                item.values() if type(item) is dict else item for item in level if type(item) in _NESTING
            )
            if not (level := [*chain.from_iterable(nested)]):
                return value
            if (count := count + len(level)) > MAX_VALUES:
                raise too_many_values()
        raise too_deep()
    return value


def _is_one_record(line: str) -> bool:
    """A lone line may be a whole document, which can hold more values than a record."""
    if len(line) > MAX_VALUES or not isinstance(record := _parsed(line), dict):
        return False
    return layouts(record) == [Layout("records", ())]


def _pages(lines: list[str]) -> Layout | None:
    """The layout of lines that are an API's pages: objects that do little but wrap a list."""
    pages = [page for page in map(_parsed, lines) if isinstance(page, dict)]
    for pattern, size in sum(map(lists_in, pages), Counter()).most_common(1):
        if size > 0.8 * text_length(pages):
            return Layout("records", pattern)
    return None


def _named(rows: Iterator[Any], names: Any) -> Iterator[dict[str, Any] | None]:
    check_columns(len(names := names if isinstance(names, list) else []))
    headings = distinct(map(cell_text, names))
    return (dict(zip(headings, row, strict=False)) if isinstance(row, list) else None for row in rows)


def _flattened(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """One level of nesting becomes columns such as `ratings.satisfaction`."""
    for name, value in record.items():
        if not isinstance(value, dict):
            yield name, value
        elif len(name) > _MAX_KEY_LENGTH:
            raise too_large(f"an object's key is longer than {_MAX_KEY_LENGTH:,} characters")
        else:
            yield from ((f"{name}.{inner}", item) for inner, item in value.items())
