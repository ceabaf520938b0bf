"""Splitting a drug's reviews into groups that add up, each with the filters that select it."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.facts.snapshot import Ids
from rxpulse_services.records import vocabulary
from rxpulse_services.records.vocabulary import KEPT_PREFIX, UNKNOWN
from rxpulse_services.reviews.filters import FilterValues
from rxpulse_services.reviews.selection import OF_LISTINGS, Pool, Selection
from rxpulse_services.statistics.periods import Interval, period_bounds, period_name, period_numbers

MAX_GROUPS = 2000

_Own = Literal[
    "condition", "age", "sex", "time_on_drug", "role", "source", "drug", "brand", "product", "route", Interval
]
Dimension = _Own | Annotated[str, Field(pattern=r"^field\.[^\x00-\x1f]{1,300}$")]
_CHOICES = f"{', '.join(get_args(_Own))}, or {KEPT_PREFIX}NAME for a kept column"
Dimensions = Annotated[
    list[Dimension],
    BeforeValidator(lambda value: _split([value] if isinstance(value, str) else value)),
    Field(max_length=3, description=f"Up to three of: {_CHOICES}."),
]

_NATURAL_ORDER = {
    name: rank for rank, name in enumerate((*vocabulary.AGES, *vocabulary.SEXES, *vocabulary.TIMES_ON_DRUG))
}
_FILTERS = {"condition": "only_condition"} | {name: trait.filter for name, trait in OF_LISTINGS.items()}
_UNDATED = -(10**6)


class Group(NamedTuple):
    values: dict[Dimension, str]
    filters: FilterValues

    @property
    def order(self) -> list[tuple[bool, int, str]]:
        """Bands in their own order, other names alphabetically, and unknown last."""
        return [(v == UNKNOWN, _NATURAL_ORDER.get(v, 99), v.casefold()) for v in self.values.values()]


def group_reviews(selection: Selection, by: Sequence[Dimension]) -> tuple[NDArray[np.intp], list[Group]]:
    """Each review's index into the groups, none of which is empty."""
    if (key := tuple(by)) not in selection.groupings:
        selection.groupings[key] = _grouped(selection, by)
    found: tuple[NDArray[np.intp], list[Group]] = selection.groupings[key]
    return found


def _grouped(selection: Selection, by: Sequence[Dimension]) -> tuple[NDArray[np.intp], list[Group]]:
    members, groups = np.zeros(len(selection.ids), dtype=np.intp), [Group({}, selection.filters.given())]
    for dimension in dict.fromkeys(by):
        codes, names = _codes(selection.pool, selection.ids, dimension)
        values, codes = _numbered(codes)
        cells, members = _numbered(members * len(values) + codes)
        if len(cells) > MAX_GROUPS:
            raise InvalidInputError(f"That makes over {MAX_GROUPS:,} groups. Filter, or group by less.")
        pairs = (divmod(cell, len(values)) for cell in cells.tolist())
        groups = [_narrowed(groups[old], dimension, int(values[new]), names) for old, new in pairs]
    return members, groups


def within_period(filters: FilterValues, number: int, interval: Interval) -> FilterValues:
    first, last = map(date.isoformat, period_bounds(number, interval))
    return filters | {
        "since": max(first, filters.get("since", first)),
        "until": min(last, filters.get("until", last)),
    }


def _numbered(codes: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct codes, and each one's place among them. Codes that lie close together need no sorting."""
    lowest = int(codes.min(initial=0))
    if int(codes.max(initial=0)) - lowest > 10 * len(codes):
        return np.unique(codes, return_inverse=True)
    present = np.bincount(above := codes.astype(np.intp) - lowest) > 0
    return np.flatnonzero(present) + lowest, (present.cumsum() - 1).take(above)


def _codes(pool: Pool, ids: Ids, dimension: Dimension) -> tuple[NDArray[Any], list[str]]:
    match dimension:
        case "drug" | "brand" | "product" | "route":
            return pool.by_listing(ids, dimension)
        case "month" | "quarter" | "year":
            days = pool.facts["day"].take(ids)
            return np.where(days == 0, _UNDATED, period_numbers(days, dimension)), []
        case "condition" | "age" | "sex" | "time_on_drug" | "role" | "source":
            return pool.facts[dimension].take(ids), pool.facts.traits[dimension].names
        case _:
            codes, values = pool.facts.kept_field(dimension, ids)
            return codes, values.names


def _narrowed(group: Group, dimension: Dimension, code: int, names: list[str]) -> Group:
    match dimension:
        case "month" | "quarter" | "year" if code == _UNDATED:
            value, filters = UNKNOWN, group.filters | {"dated": False}
        case "month" | "quarter" | "year":
            value, filters = period_name(code, dimension), within_period(group.filters, code, dimension)
        case _ if dimension.startswith(KEPT_PREFIX):
            value = names[code]
            pairs = [*group.filters.get("field", ()), f"{dimension.removeprefix(KEPT_PREFIX)}={value}"]
            filters = group.filters | {"field": list(dict.fromkeys(pairs))}
        case _:
            value = names[code]
            filters = group.filters | {_FILTERS.get(dimension, dimension): value}
    return Group(group.values | {dimension: value}, filters)


def _split(values: Any) -> Any:
    if not (isinstance(values, list) and all(isinstance(value, str) for value in values)):
        return values  # for the list's own check to refuse
    names = [part.strip().replace("-", "_") for value in values for part in value.split(",")]
    if not all(name in get_args(_Own) or name.startswith(KEPT_PREFIX) for name in names):
        raise ValueError(f"use one of: {_CHOICES}")
    return names
