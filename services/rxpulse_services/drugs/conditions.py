"""Listing and searching the conditions that have reviews."""

from collections import Counter, defaultdict

from pydantic import BaseModel, Field

from rxpulse_services.core.paging import DEFAULT_LIMIT, Page, page_by_name
from rxpulse_services.db.store import Store
from rxpulse_services.facts.scans import counts_of
from rxpulse_services.facts.snapshot import current_facts
from rxpulse_services.names.conditions import Condition, condition_key
from rxpulse_services.names.ingredients import name_key

_SHORTEST_PART = 4  # "ed" and "ra" stand inside too many names


class ListedCondition(BaseModel):
    name: str
    reviews: int = Field(description="With those of narrower conditions.")
    broader: list[str] = Field(description="The conditions that it also counts under, from the nearest on.")
    synonyms: list[str]
    labels: list[str] = Field(description="As the stored reviews' sources word it.")


class ConditionPage(Page[ListedCondition]):
    match: str | None = Field(description="The condition that the search names outright.")
    suggestions: list[str] = Field(description="If nothing is found, what may have been meant.")


def list_conditions(
    store: Store, q: str = "", limit: int = DEFAULT_LIMIT, cursor: str | None = None
) -> ConditionPage:
    """In alphabetical order. One that has reviews only through narrower ones is listed when searched for."""
    facts = current_facts(store)
    index = facts.conditions
    counts, labels = Counter[str](), defaultdict[str, list[str]](list)
    by_label = counts_of(facts["condition_label"], len(index.labels), facts.counts_anywhere)
    for label, code, count in zip(index.labels, index.of_label.tolist(), by_label.tolist(), strict=True):
        if code and count:
            own = index.conditions[code]
            counts.update(dict.fromkeys((own.name, *own.broader), count))
            labels[own.name].append(label)
    match = index.find(q) if (part := condition_key(q)) else None
    found = [
        ListedCondition(
            name=c.name,
            reviews=counts[c.name],
            broader=list(c.broader),
            synonyms=list(c.synonyms),
            labels=labels[c.name],
        )
        for c in index.with_broader
        if counts[c.name]
        and ((c == match or _holds(c, labels[c.name], part)) if q.strip() else labels[c.name])
    ]
    page = page_by_name(found, lambda condition: name_key(condition.name), limit, cursor)
    return ConditionPage(
        **dict(page),
        match=match.name if match and counts[match.name] else None,
        suggestions=[] if found else index.resembling(q),
    )


def _holds(condition: Condition, labels: list[str], part: str) -> bool:
    keys = map(condition_key, (condition.name, *condition.synonyms, *labels))
    return bool(part) and any(
        (part if len(part) >= _SHORTEST_PART else f" {part}") in f" {key}" for key in keys
    )
