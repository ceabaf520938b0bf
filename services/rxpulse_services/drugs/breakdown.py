"""A drug's shares, group by group."""

from collections.abc import Iterator

from rxpulse_services.core.fields import Strict
from rxpulse_services.drugs.answers import SubjectAnswer, about
from rxpulse_services.drugs.display import FIGURES, Display, Grid, figures
from rxpulse_services.drugs.grouping import Dimension, Dimensions, group_reviews
from rxpulse_services.drugs.rows import Record, by_aspect, flat
from rxpulse_services.drugs.summaries import Summary, reviews_link, summarise
from rxpulse_services.drugs.view import View
from rxpulse_services.reviews.filters import Filters
from rxpulse_services.reviews.selection import Selection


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
