"""What must have been read before a question has its final answer."""

from collections.abc import Sequence
from typing import NamedTuple

from rxpulse_services.drugs.catalog import Depth, Entry
from rxpulse_services.records.vocabulary import KEPT_PREFIX
from rxpulse_services.reviews.filters import Filters


class Need(NamedTuple):
    depth: Depth
    subjects: Sequence[str] = ()
    conditions: Sequence[str] = ()
    alone: bool = False  # whether nothing of other subjects' reviews matters, not even the values they hold


def need_of(entry: Entry, name: str, query: Filters) -> Need:
    depth = "findings" if entry.depth == "scores" and query.uses_findings else entry.depth
    if entry.argument == "term":
        return Need(depth)
    if entry.argument == "condition":
        return Need(depth, conditions=[name, *query.condition])
    # A condition or a kept field is looked up among those of all reviews.
    by_field = any(dimension.startswith(KEPT_PREFIX) for dimension in getattr(query, "by", ()))
    alone = depth == "scores" and not (query.condition or query.only_condition or query.field or by_field)
    return Need(depth, [name] if entry.takes_name else drugs_named(getattr(query, entry.argument)), (), alone)


def drugs_named(given: list[str]) -> list[str]:
    """One value may hold several, with commas between."""
    return given[0].split(",") if len(given) == 1 else given
