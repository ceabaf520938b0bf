"""Walking through a JSON document of any size, within limits."""

import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import chain, islice
from typing import Any, NamedTuple

import ijson

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.tables.limits import (
    MAX_DEPTH,
    MAX_ROW_LENGTH,
    MAX_VALUES,
    VALUE_COST,
    too_deep,
    too_long,
    too_many_values,
)
from rxpulse_services.tables.source import Source

Events = Iterator[tuple[str, Any]]
Trail = tuple[str | int, ...]  # the keys and positions that lead to a value
Pattern = tuple[str | None, ...]  # a trail in which None stands for any step

_EVENTS_IN_HEAD = 20_000


class Node(NamedTuple):
    trail: Trail
    value: Any


def to_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def head(source: Source) -> Any:
    """The start of the document, with whatever is still open there closed."""
    events = islice(_events(source), _EVENTS_IN_HEAD)
    event, value = next(events, ("null", None))
    return _build(event, value, events, 0, cut=True)


def walk(source: Source, pattern: Pattern, appended: Mapping[Trail, list[Any]] = {}) -> Iterator[Node | str]:
    """The values at `pattern` and the text between them, with `appended` at the end of those lists."""
    events = _events(source)

    def visit(event: str, value: Any, trail: Trail, on_the_way: bool) -> Iterator[Node | str]:
        depth = len(trail)
        if on_the_way and depth == len(pattern):
            yield Node(trail, _build(event, value, events, depth))
        elif event not in ("start_map", "start_array"):
            yield str(value) if event == "number" else to_text(value)
        elif depth >= MAX_DEPTH:
            raise too_deep()
        elif event == "start_map":
            yield "{"
            for position, (event, key) in enumerate(events):
                if event == "end_map":
                    break
                yield f"{', ' if position else ''}{to_text(key)}: "
                yield from visit(*next(events), (*trail, key), on_the_way and pattern[depth] in (None, key))
            yield "}"
        else:
            yield "["
            for position, (event, value) in enumerate(events):
                if event == "end_array":
                    break
                if position:
                    yield ",\n"
                yield from visit(event, value, (*trail, position), on_the_way and pattern[depth] is None)
            yield "".join(f", {to_text(item)}" for item in appended.get(trail, ())) + "]"

    for event, value in events:
        yield from visit(event, value, (), True)
        yield "\n"


def _events(source: Source) -> Events:
    """Without ijson's paths, which take memory by the square of the depth."""

    def by_block() -> Iterator[list[tuple[str, Any]]]:
        found = ijson.sendable_list()
        parser = ijson.basic_parse_coro(found, multiple_values=True)
        count = open_length = 0
        try:
            with source.text() as text:
                while block := text.read(2**16):
                    parser.send(block.encode())
                    source.check_size((count := count + len(found)) * VALUE_COST)
                    if (open_length := 0 if found else open_length + len(block)) > MAX_ROW_LENGTH:
                        raise too_long("a value")
                    yield found
                    found.clear()
            parser.close()
        except (ijson.JSONError, ValueError, ArithmeticError, SystemError):
            raise InvalidInputError(
                "The JSON is cut short or not valid: it may hold no NaN, comment or trailing comma."
                " Export it again."
            ) from None
        yield found

    return chain.from_iterable(by_block())


def _build(event: str, value: Any, events: Events, depth: int, cut: bool = False) -> Any:
    """The value that starts with this event. With `cut`, a long one is cut instead of refused."""
    top: list[Any] = []
    inside: Any = top
    around: list[Any] = []
    key = None
    count = length = 0
    for event, value in chain([(event, value)], events):  # noqa: B020 - the first event joins the rest
        if event == "map_key":
            key = value
            length += len(value)
        elif event == "end_map" or event == "end_array":
            inside = around.pop()
        else:
            opens = event == "start_map" or event == "start_array"
            if opens:
                value = {} if event == "start_map" else []
            elif event == "string":
                length += len(value)
            elif type(value) is Decimal:
                value = float(value)
            if type(inside) is dict:
                inside[key] = value
            else:
                inside.append(value)
            if (count := count + 1) > MAX_VALUES:
                raise too_many_values()
            if opens:
                around.append(inside)
                inside = value
                if depth + len(around) > MAX_DEPTH:
                    raise too_deep()
        if length > MAX_ROW_LENGTH and not cut:
            raise too_long("a record")
        if not around or length > MAX_ROW_LENGTH:
            break
    return top[0]
