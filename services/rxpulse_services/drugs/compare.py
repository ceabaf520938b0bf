"""Drugs side by side, over the period that all of them cover."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import ASPECTS, Aspect
from rxpulse_services.core.fields import AS_LIST, Name, Strict
from rxpulse_services.drugs.answers import Answer, Period, provenance
from rxpulse_services.drugs.display import FIGURES, Display, Grid, figures, points
from rxpulse_services.drugs.grouping import Dimension, Dimensions, Group, group_reviews
from rxpulse_services.drugs.rows import Record, by_aspect, flat
from rxpulse_services.drugs.summaries import Summary, reviews_link, star_counts, summarise_parts
from rxpulse_services.drugs.trend import TrendTest, describe_change, trend_test
from rxpulse_services.drugs.view import View
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import Selection, select_all
from rxpulse_services.statistics.differences import (
    AdjustedDifference,
    Difference,
    adjusted_difference,
    difference_of,
)

MAX_DRUGS = 6


class ComparisonOptions(Strict):
    drugs: Annotated[list[Name], AS_LIST] = Field(
        max_length=MAX_DRUGS, description="Two or more: repeat it, or use commas. The first meets each other."
    )
    by: Dimensions = Field([])
    shared_period: bool = Field(
        True,
        description="If false, each drug's reviews of all time are counted.",
        json_schema_extra={"x-flags": "--shared-period/--all-dates"},
    )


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


class Comparison(Answer, Sides):
    period: Period | None = Field(
        description="The shared period. Null if it is off, or no review has a date."
    )
    coverage: dict[str, Period | None]
    trends: dict[str, TrendTest | None] = Field(description="Of each drug's compared reviews.")
    by: list[Dimension]
    groups: list[GroupSides]


def comparison(everything: Selection, options: ComparisonOptions) -> Comparison:
    facts, filters = everything.facts, everything.filters
    names = options.drugs[0].split(",") if len(options.drugs) == 1 else options.drugs
    found = [everything.of(name) for name in names[: MAX_DRUGS + 1]]
    drugs = [one.subject.name for one in found]
    if not 2 <= len(set(drugs)) == len(drugs) <= MAX_DRUGS:
        raise InvalidInputError(
            f"Name 2 to {MAX_DRUGS} different drugs; these are {', '.join(drugs) or 'none'}. "
            "To compare one drug's brands, break it down by product."
        )
    period = _shared_period(found, filters) if options.shared_period else None
    found = [one.but(**dict(period or {})) for one in found]
    filters, chosen = found[0].filters, [one.ids for one in found]
    groups: dict[tuple[str, ...], tuple[Group, list[Ids]]] = {}
    for side, (one, ids) in enumerate(zip(found, chosen, strict=True) if options.by else ()):
        members, own = group_reviews(one, options.by)
        parts = np.split(ids[members.argsort(kind="stable")], np.bincount(members).cumsum()[:-1])
        for group, part in zip(own, parts, strict=False):
            groups.setdefault(tuple(group.values.values()), (group, [ids[:0]] * len(found)))[1][side] = part
    cells = [(Group({}, filters.given()), chosen), *sorted(groups.values(), key=lambda cell: cell[0].order)]
    whole, *by_group = _sides(facts, drugs, cells)
    return Comparison(
        **dict(whole),
        period=period,
        coverage={one.subject.name: Period.of(one.pool.coverage) for one in found},
        trends={
            drug: trend_test(facts, ids, filters.aspect) for drug, ids in zip(drugs, chosen, strict=True)
        },
        by=list(dict.fromkeys(options.by)),
        groups=[
            GroupSides(group=cell[0].values, **dict(s)) for cell, s in zip(cells[1:], by_group, strict=True)
        ],
        **provenance(facts, np.concatenate(chosen)),
    )


def _shared_period(found: list[Selection], filters: Filters) -> Period | None:
    known = [one.pool.coverage for one in found if one.pool.coverage]
    if not known:
        return None
    since = max(filters.since or date.min, *(first for first, _ in known))
    until = min(filters.until or date.max, *(last for _, last in known))
    if since > until or len(known) < len(found):
        spans = (f"{o.subject.name} {' to '.join(map(str, o.pool.coverage or ['undated']))}" for o in found)
        raise InvalidInputError(
            f"The drugs' reviews share no period within the dates asked for ({'; '.join(spans)}). "
            "Change the dates, or turn the shared period off to compare across different years."
        )
    return Period(since=since, until=until)


def _sides(facts: Facts, drugs: list[str], cells: list[tuple[Group, list[Ids]]]) -> list[Sides]:
    """Each cell holds a group, and each drug's reviews in it."""
    parts = [ids for _, by_drug in cells for ids in by_drug]
    sources = [reviews_link(drug, group.filters) for group, _ in cells for drug in drugs]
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


def _rows(found: Comparison) -> Iterator[Record]:
    period = dict(found.period or {})
    yield from _side_rows(dict.fromkeys(found.by, "all") | period, found)
    for sides in found.groups:
        yield from _side_rows(flat(sides.group) | period, sides)


def _side_rows(lead: Record, sides: Sides) -> Iterator[Record]:
    """Each later drug's rows say how the first drug differs from it."""
    for summary, contrast in zip(sides.drugs, [None, *sides.differences], strict=True):
        for row in by_aspect({"drug": summary.drug, **lead}, summary):
            if contrast:
                found: dict[str, Any] = {
                    "stars": contrast.ratings,
                    "adjusted": contrast.adjusted,
                    "text": contrast.text,
                }
                row |= flat({f"first_minus_this_{name}": by[row["aspect"]] for name, by in found.items()})
            yield row


def _display(found: Comparison, filters: Filters) -> Display:
    period = f"{found.period.since} to {found.period.until}, which all cover" if found.period else "all dates"
    cells: list[tuple[Any, Sides]] = [(["all"] * len(found.by), found)]
    cells += [(sides.group.values(), sides) for sides in found.groups]
    rows = [
        (*group, own.drug, *figures(own, filters.aspect))
        + (tuple(points(by[filters.aspect]) for by in (c.ratings, c.adjusted)) if c else ())
        for group, sides in cells
        for own, c in zip(sides.drugs, [None, *sides.differences], strict=True)
    ]
    headings = (*found.by, "Drug", *FIGURES, f"{found.drugs[0].drug} minus this", "Adjusted for condition")
    return [
        f"{filters.aspect}, {period}. Differences are in points of positive stars.",
        Grid(headings, rows),
        *(f"{drug}: {describe_change(test)}" for drug, test in found.trends.items()),
    ]


VIEW = View(
    ComparisonOptions,
    Comparison,
    comparison,
    _rows,
    _display,
    lambda store, _, filters: select_all(store, filters),
)
