"""Drugs side by side, over the period that all of them cover."""

from datetime import date
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import ASPECTS, Aspect
from rxpulse_services.core.fields import AS_LIST, Name
from rxpulse_services.db.store import Store
from rxpulse_services.drugs.answers import Period, Stated, stated
from rxpulse_services.drugs.grouping import Dimension, Dimensions, Group, group_reviews
from rxpulse_services.drugs.summaries import Summary, source_of, star_counts, summarise_parts
from rxpulse_services.drugs.trend import TrendTest, trend_test
from rxpulse_services.facts.snapshot import Facts, Ids, current_facts
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import DrugReviews, drug_reviews
from rxpulse_services.statistics.differences import (
    AdjustedDifference,
    Difference,
    adjusted_difference,
    difference_of,
)

MAX_DRUGS = 6


class ComparisonRequest(Filters):
    drugs: Annotated[list[Name], AS_LIST] = Field(
        max_length=MAX_DRUGS, description="Two or more: repeat it, or use commas. The first meets each other."
    )
    by: Dimensions = Field([])
    shared_period: bool = Field(True, description="If false, each drug's reviews of all time are counted.")


class DrugSummary(Summary):
    drug: str


class Contrast(BaseModel):
    """The positive share of `drug` less that of `against`. Null where either has no review to count."""

    drug: str
    against: str
    ratings: dict[Aspect, Difference | None]
    adjusted: dict[Aspect, AdjustedDifference | None] = Field(
        description="`ratings`, adjusted for condition."
    )
    text: dict[Aspect, Difference | None]


class Sides(BaseModel):
    drugs: list[DrugSummary]
    differences: list[Contrast]


class GroupSides(Sides):
    group: dict[Dimension, str]


class Comparison(Stated, Sides):
    period: Period | None = Field(
        description="The shared period. Null if it is off, or no review has a date."
    )
    coverage: dict[str, Period | None]
    trends: dict[str, TrendTest | None] = Field(description="Of each drug's compared reviews.")
    by: list[Dimension]
    groups: list[GroupSides]


def compare_drugs(store: Store, request: ComparisonRequest) -> Comparison:
    facts = current_facts(store)
    names = request.drugs[0].split(",") if len(request.drugs) == 1 else request.drugs
    found = [drug_reviews(store, name, facts) for name in names[: MAX_DRUGS + 1]]
    drugs = [one.drug.name for one in found]
    if not 2 <= len(set(drugs)) == len(drugs) <= MAX_DRUGS:
        raise InvalidInputError(
            f"Name 2 to {MAX_DRUGS} different drugs; these are {', '.join(drugs) or 'none'}. "
            "To compare one drug's brands, break it down by product."
        )
    period = _shared_period(found, request) if request.shared_period else None
    filters = request.but(**dict(period)) if period else request
    chosen = [one.select(filters) for one in found]
    groups: dict[tuple[str, ...], tuple[Group, list[Ids]]] = {}
    for side, (one, ids) in enumerate(zip(found, chosen, strict=True) if request.by else ()):
        members, own = group_reviews(one, ids, filters, request.by)
        parts = np.split(ids[members.argsort(kind="stable")], np.bincount(members).cumsum()[:-1])
        for group, part in zip(own, parts, strict=False):
            groups.setdefault(tuple(group.values.values()), (group, [ids[:0]] * len(found)))[1][side] = part
    cells = [(Group({}, filters.given()), chosen), *sorted(groups.values(), key=lambda cell: cell[0].order)]
    whole, *by_group = _sides(facts, drugs, cells)
    return Comparison(
        **dict(whole),
        period=period,
        coverage={one.drug.name: Period.of(one.coverage) for one in found},
        trends={
            drug: trend_test(facts, ids, request.aspect) for drug, ids in zip(drugs, chosen, strict=True)
        },
        by=list(dict.fromkeys(request.by)),
        groups=[
            GroupSides(group=cell[0].values, **dict(s)) for cell, s in zip(cells[1:], by_group, strict=True)
        ],
        **stated(facts, np.concatenate(chosen)),
    )


def _shared_period(found: list[DrugReviews], filters: Filters) -> Period | None:
    known = [one.coverage for one in found if one.coverage]
    if not known:
        return None
    since = max(filters.since or date.min, *(first for first, _ in known))
    until = min(filters.until or date.max, *(last for _, last in known))
    if since > until or len(known) < len(found):
        spans = (f"{o.drug.name} {' to '.join(map(str, o.coverage or ['undated']))}" for o in found)
        raise InvalidInputError(
            f"The drugs' reviews share no period within the dates asked for ({'; '.join(spans)}). "
            "Change the dates, or turn the shared period off to compare across different years."
        )
    return Period(since=since, until=until)


def _sides(facts: Facts, drugs: list[str], cells: list[tuple[Group, list[Ids]]]) -> list[Sides]:
    """Each cell holds a group, and each drug's reviews in it."""
    parts = [ids for _, by_drug in cells for ids in by_drug]
    sources = [source_of(drug, group.filters) for group, _ in cells for drug in drugs]
    summaries = iter(summarise_parts(facts, parts, sources))
    sides = []
    for _, by_drug in cells:
        shown = [DrugSummary(drug=drug, **next(summaries)) for drug in drugs]
        contrasts = [
            _contrast(facts, shown[0], by_drug[0], *other)
            for other in zip(shown[1:], by_drug[1:], strict=True)
        ]
        sides.append(Sides(drugs=shown, differences=contrasts))
    return sides


def _contrast(
    facts: Facts, first: DrugSummary, first_ids: Ids, second: DrugSummary, second_ids: Ids
) -> Contrast:
    both = np.concatenate([first_ids, second_ids])
    conditions, strata = np.unique(facts["condition"].take(both), return_inverse=True)
    strata[len(first_ids) :] += len(conditions)
    adjusted = {}
    for aspect in ASPECTS:
        counts = np.split(star_counts(facts, both, aspect, strata, 2 * len(conditions)), 2)
        adjusted[aspect] = adjusted_difference(*(side[facts.is_condition(conditions)] for side in counts))
    return Contrast(
        drug=first.drug,
        against=second.drug,
        ratings={a: difference_of(first.ratings[a].positive, second.ratings[a].positive) for a in ASPECTS},
        adjusted=adjusted,
        text={a: difference_of(first.text[a].positive, second.text[a].positive) for a in ASPECTS},
    )
