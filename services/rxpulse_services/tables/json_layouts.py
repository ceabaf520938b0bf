"""Where in a JSON document the table may be, judged by its shape."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from rxpulse_services.tables.json_walk import Pattern

_LISTS_TRIED = 3


class Layout(NamedTuple):
    """At `pattern` stands each record, each row as a list, or each cell of one column after another."""

    kind: Literal["records", "rows", "columns"]
    pattern: Pattern
    names: list[Any] | None = None  # of rows; without them the first row is the header


_COLUMNS = Layout("columns", (None, None))
_MEMBERS = Layout("records", (None,))


def layouts(document: Any) -> list[Layout]:
    """The likeliest first. `document` may be only the start."""
    if not isinstance(document, dict) or not document:
        return [Layout("rows", (None,)) if _holds(document, list) else _MEMBERS]
    found = []
    for pattern, _ in lists_in(document).most_common(_LISTS_TRIED):
        found.append(Layout("records", pattern))
    for key, value in document.items():
        if _holds(value, list) and len(found) <= _LISTS_TRIED:
            names = document.get("columns")
            found.append(Layout("rows", (key, None), names if isinstance(names, list) else None))
    members = list(document.values())
    if all(isinstance(member, dict) for member in members):
        if all(map(str.isdigit, document)):
            return [_MEMBERS]
        # The cells of a column are of one type, and the columns have the same rows.
        first = members[0]
        by_column = all(map(str.isdigit, first)) or (
            len(first) > len(members) and len({type(cell) for cell in first.values()} - {type(None)}) == 1
        )
        return [_COLUMNS, *found, _MEMBERS] if by_column else [*found, _MEMBERS, _COLUMNS]
    if not found and all(isinstance(member, list) for member in members):
        return [_COLUMNS]
    return [*found, Layout("records", ())]


def lists_in(document: dict[str, Any]) -> Counter[Pattern]:
    """Each list of objects, with the length of the text in it. Outer lists come before inner ones."""
    sizes: Counter[Pattern] = Counter()
    for pattern, size in _lists(document, ()):
        sizes[pattern] += size
    return sizes


def text_length(value: Any) -> int:
    if isinstance(value, dict | list):
        return sum(map(text_length, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 1


def _lists(value: Any, pattern: Pattern) -> Iterator[tuple[Pattern, int]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _lists(member, (*pattern, key))
    elif _holds(value, dict):
        yield (*pattern, None), text_length(value)
        for item in value:
            yield from _lists(item, (*pattern, None))


def _holds(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], kind)
