"""Drugs side by side, with every pair tested."""

from collections.abc import Iterator
from datetime import date
from itertools import combinations
from math import comb
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.fields import AS_LIST, Name, Strict
from rxpulse_services.drugs.answers import Answer, Period, provenance, reading_of
from rxpulse_services.drugs.contrasts import Contrast, Side, contrast
from rxpulse_services.drugs.display import FIGURES, Display, Grid, figures, points
from rxpulse_services.drugs.grouping import Dimension, Dimensions, Group, group_reviews
from rxpulse_services.drugs.needs import drugs_named
from rxpulse_services.drugs.rows import Record, by_aspect, flat
from rxpulse_services.drugs.summaries import Summary, reviews_link, summarise_parts
from rxpulse_services.drugs.trend import TrendTest, describe_change, trend_test
from rxpulse_services.drugs.view import View
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.names.subjects import AnsweredSubject
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import Selection, select_all
from rxpulse_services.statistics.differences import simultaneous_z

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
MAX_DRUGS = len(_ORDINALS)
_LITTLE_OVERLAP = 1 / 3


class ComparisonOptions(Strict):
    drugs: Annotated[list[Name], AS_LIST] = Field(
        max_length=MAX_DRUGS, description="Two or more: repeat it, or use commas. Every pair is tested."
    )
    by: Dimensions = Field([])
    shared_period: bool = Field(
        False,
        description="If true, only the period that all of the drugs cover is counted.",
        json_schema_extra={"x-flags": "--shared-period/--all-dates"},
    )


class DrugSummary(Summary):
    drug: str


class Sides(BaseModel):
    drugs: list[DrugSummary]
    differences: list[Contrast] = Field(
        description="Every pair, the first drug's first. Their intervals hold together 95% of the time."
    )


class GroupSides(Sides):
    group: dict[Dimension, str]


class Comparison(Answer, Sides):
    subjects: list[AnsweredSubject]
    period: Period | None = Field(
        description="The shared period. Null if it is off, or no review has a date."
    )
    coverage: dict[str, Period | None]
    trends: dict[str, TrendTest | None] = Field(description="Of each drug's compared reviews.")
    warnings: list[str] = Field(description="Pairs whose periods barely overlap, or that share reviews.")
    by: list[Dimension]
    groups: list[GroupSides]


def comparison(everything: Selection, options: ComparisonOptions) -> Comparison:
    facts, filters = everything.facts, everything.filters
    names = drugs_named(options.drugs)
    found = [everything.of(name) for name in names[: MAX_DRUGS + 1]]
    drugs = [one.subject.name for one in found]
    if not 2 <= len(set(drugs)) == len(drugs) <= MAX_DRUGS:
        raise InvalidInputError(
            f"Name 2 to {MAX_DRUGS} different drugs; these are {', '.join(drugs) or 'none'}."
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
        subjects=[one.subject.answered() for one in found],
        period=period,
        coverage={one.subject.name: Period.of(one.pool.coverage) for one in found},
        trends={
            drug: trend_test(facts, ids, filters.aspect) for drug, ids in zip(drugs, chosen, strict=True)
        },
        warnings=[*_warnings(whole)],
        by=list(dict.fromkeys(options.by)),
        groups=[
            GroupSides(group=cell[0].values, **dict(s)) for cell, s in zip(cells[1:], by_group, strict=True)
        ],
        **provenance(facts, np.concatenate(chosen), reading_of(found, "scores")),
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
    z = simultaneous_z(comb(len(drugs), 2))
    return [
        Sides(
            drugs=[DrugSummary(drug=drug, **next(summaries)) for drug in drugs],
            differences=[contrast(facts, *pair, z) for pair in combinations(map(Side, drugs, by_drug), 2)],
        )
        for _, by_drug in cells
    ]


def _warnings(sides: Sides) -> Iterator[str]:
    for pair in sides.differences:
        both = f"{pair.drug} and {pair.against}"
        if pair.overlap is not None and pair.overlap < _LITTLE_OVERLAP:
            yield (
                f"The periods of {both} {'barely' if pair.overlap else 'do not'} overlap, "
                "so a difference may be one between times."
            )
        if pair.shared_reviews:
            yield f"{pair.shared_reviews:,} of the reviews count for both {both}; the tests allow for it."


def _rows(found: Comparison) -> Iterator[Record]:
    period = dict(found.period or {})
    for lead, sides in [(dict.fromkeys(found.by, "all"), found), *((g.group, g) for g in found.groups)]:
        yield from _side_rows(flat(lead) | period, sides)


def _side_rows(lead: Record, sides: Sides) -> Iterator[Record]:
    """Each drug's rows say how each earlier drug differs from it."""
    for summary in sides.drugs:
        earlier = [pair for pair in sides.differences if pair.against == summary.drug]
        for row in by_aspect({"drug": summary.drug, **lead}, summary):
            for ordinal, pair in zip(_ORDINALS, earlier, strict=False):
                aspect = row["aspect"]
                differences = {
                    "stars": pair.ratings[aspect],
                    "adjusted": pair.adjusted[aspect],
                    "text": pair.text[aspect],
                }
                row |= flat(differences, f"{ordinal}_minus_this_")
                row |= flat(pair.model_dump(include={"overlap", "shared_reviews"}), f"{ordinal}_and_this_")
            yield row


def _display(found: Comparison, filters: Filters) -> Display:
    period = f"{found.period.since} to {found.period.until}, which all cover" if found.period else "all dates"
    cells: list[tuple[Any, Sides]] = [(["all"] * len(found.by), found)]
    cells += [(sides.group.values(), sides) for sides in found.groups]
    aspect, pairs = filters.aspect, len(found.differences)
    shares = [(*group, own.drug, *figures(own, aspect)) for group, sides in cells for own in sides.drugs]
    differences = [
        (
            *group,
            f"{pair.drug} minus {pair.against}",
            points(pair.ratings[aspect]),
            points(pair.adjusted[aspect]),
        )
        for group, sides in cells
        for pair in sides.differences
    ]
    widened = f", with intervals widened for {pairs} pairs" if pairs > 1 else ""
    return [
        *(subject.note for subject in found.subjects if subject.note),
        f"{aspect}, {period}",
        Grid((*found.by, "Drug", *FIGURES), shares),
        f"Differences in points of positive stars{widened}",
        Grid((*found.by, "Pair", "As rated", "Same year and condition"), differences),
        *found.warnings,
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
