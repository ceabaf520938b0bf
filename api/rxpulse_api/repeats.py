"""Refusing a repeated parameter that takes one value. FastAPI would keep the last, and say nothing."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from fastapi import Request, params
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel


async def refuse_repeats(request: Request) -> None:
    """A dependency of every route."""
    route = request.scope["route"]
    if request.scope["query_string"]:
        _check(route.endpoint, "query", request.query_params.multi_items())
    if route.body_field and isinstance(route.body_field.field_info, params.Form):
        _check(route.endpoint, "body", (await request.form()).multi_items())  # which is parsed already


def _check(endpoint: Callable[..., Any], place: str, given: Iterable[tuple[str, object]]) -> None:
    faults = [
        {"loc": (place, name), "msg": f"Given {n} times, but it takes one value", "type": "repeated"}
        for name, n in Counter(name for name, _ in given).items()
        if n > 1 and name not in _lists_of(endpoint)
    ]
    if faults:
        raise RequestValidationError(faults)


@cache
def _lists_of(endpoint: Callable[..., Any]) -> frozenset[str]:
    kinds = get_type_hints(endpoint)
    for kind in list(kinds.values()):
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            kinds |= {field.alias or name: field.annotation for name, field in kind.model_fields.items()}
    return frozenset(name for name, kind in kinds.items() if _is_list(kind))


def _is_list(kind: Any) -> bool:
    origin = get_origin(kind)
    if origin in (Annotated, Union, UnionType):
        return any(map(_is_list, get_args(kind)))
    return origin in (list, tuple, set, frozenset)
