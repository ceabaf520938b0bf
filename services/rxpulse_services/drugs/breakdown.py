"""A drug's shares, group by group."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rxpulse_services.core.fields import Strict
from rxpulse_services.drugs.answers import SubjectAnswer, about
from rxpulse_services.drugs.display import FIGURES, Display, Grid, figures
from rxpulse_services.drugs.grouping import Dimension, Dimensions, group_reviews
from rxpulse_services.drugs.rows import Record, by_aspect, flat
from rxpulse_services.drugs.summaries import Summary, reviews_link, star_counts, summarise
from rxpulse_services.drugs.view import View
from rxpulse_services.reviews.filters import Filters, FilterValues
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.statistics.shares import Shares, shares_of


class BreakdownOptions(Strict):
    by: Dimensions


class GroupSummary(Summary):
    group: dict[Dimension, str]


class Breakdown(SubjectAnswer):
    """The groups' reviews add up to `reviews`."""

    by: list[Dimension]
    reviews: int
    groups: list[GroupSummary]


def breakdown(selection: Selection, options: BreakdownOptions) -> Breakdown:
    facts, ids, subject = selection.facts, selection.ids, selection.subject
    members, groups = group_reviews(selection, options.by)
    summaries = summarise(facts, ids, members, [reviews_link(subject.name, g.filters) for g in groups])
    ordered = sorted(zip(groups, summaries, strict=True), key=lambda pair: pair[0].order)
    return Breakdown(
        by=list(dict.fromkeys(options.by)),
        reviews=len(ids),
        groups=[GroupSummary(group=group.values, **summary) for group, summary in ordered],
        **about(selection, ids, "scores"),
    )


class RatedGroup(NamedTuple):
    name: str
    filters: FilterValues
    reviews: int
    stars: Shares


def rated_groups(selection: Selection, by: Dimension) -> list[RatedGroup]:
    """The part of a breakdown that a page shows, in a third of the time: the chosen aspect's stars."""
    members, groups = group_reviews(selection, [by])
    stars = star_counts(
        selection.facts, selection.ids, selection.filters.aspect, members, len(groups)
    ).tolist()
    counted = zip(groups, np.bincount(members).tolist(), stars, strict=True)
    return [
        RatedGroup(group.values[by], group.filters, reviews, shares_of(counts, sum(counts)))
        for group, reviews, counts in sorted(counted, key=lambda entry: entry[0].order)
    ]


def _rows(found: Breakdown) -> Iterator[Record]:
    for group in found.groups:
        yield from by_aspect({"drug": found.subject.name, **flat(group.group)}, group)


def _display(found: Breakdown, filters: Filters) -> Display:
    rows = [(*group.group.values(), *figures(group, filters.aspect)) for group in found.groups]
    return [
        f"{found.subject.name}, {filters.aspect}: {found.reviews:,} reviews",
        Grid((*found.by, *FIGURES), rows),
    ]


VIEW = View(BreakdownOptions, Breakdown, breakdown, _rows, _display)
