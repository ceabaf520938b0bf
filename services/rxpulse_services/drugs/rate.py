"""One finding's share of a drug's reviews, over time or by group."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.fields import AS_LIST, Name, Strict
from rxpulse_services.drugs.answers import SubjectAnswer, about
from rxpulse_services.drugs.change import ChangeTest, change_test
from rxpulse_services.drugs.display import Display
from rxpulse_services.drugs.grouping import Dimensions, group_reviews
from rxpulse_services.drugs.rows import Record, flat
from rxpulse_services.drugs.summaries import reviews_link
from rxpulse_services.drugs.tallies import Cohort, Tally, tally_grid, tally_row
from rxpulse_services.drugs.view import View
from rxpulse_services.readers.terms import kind_named
from rxpulse_services.reviews.filters import Filters, FilterValues
from rxpulse_services.reviews.finding_filters import with_finding
from rxpulse_services.reviews.narrowing import named_among
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.statistics.shares import share_of


class RateOptions(Strict):
    of: Annotated[list[Name], AS_LIST] = Field(
        min_length=1,
        max_length=50,
        description="Such as `nausea`. Repeat it for any of several side effects.",
        examples=[["nausea"]],
    )
    kind: Name = Field("side_effect", description="The kind of finding, such as `topic` or `reason`.")
    by: Dimensions = Field(["year"])


class GroupRate(Tally):
    group: dict[str, str]


class Rate(SubjectAnswer, Tally):
    """Shares are of the reviews whose text was read."""

    kind: str
    by: list[str]
    groups: list[GroupRate]
    test: ChangeTest | None = Field(
        description="Null unless ten dated reviews have it and ten do not, over 28 days."
    )


def rate(selection: Selection, options: RateOptions) -> Rate:
    kind, facts = kind_named(options.kind).name, selection.facts
    read = Cohort.read_for(selection, kind)
    holds = named_among(read.findings(kind), kind, *options.of).mask().take(read.ids)
    return Rate(
        **dict(
            read.tally(" or ".join(options.of), int(holds.sum()), _narrowed(read.given, kind, options.of))
        ),
        kind=kind,
        by=list(dict.fromkeys(options.by)),
        groups=rates_by(selection, kind, options.of, options.by),
        test=change_test(facts["day"].take(read.ids), holds),
        **about(selection, read.ids),
    )


def rates_by(selection: Selection, kind: str, words: Sequence[str], by: Sequence[Any]) -> list[GroupRate]:
    """For each group that has reviews which were read."""
    found, ids = named_among(selection.pool.findings(kind), kind, *words), selection.ids
    members, groups = group_reviews(selection, by)
    totals, counts = (
        np.bincount(members[rows.take(ids)], minlength=len(groups)).tolist()
        for rows in (found.read, found.mask())
    )
    return [
        GroupRate(
            name=", ".join(group.values.values()),
            group=dict(group.values.items()),
            reviews=count,
            of=n,
            share=share_of(count, n),
            **reviews_link(selection.subject.name, _narrowed(group.filters, kind, words)),
        )
        for group, count, n in sorted(
            zip(groups, counts, totals, strict=True), key=lambda cell: cell[0].order
        )
        if n
    ]


def _narrowed(given: FilterValues, kind: str, words: Sequence[str]) -> FilterValues:
    if len(words) == 1:
        return with_finding(given, kind, words[0])
    if kind != "side_effect" or "any_side_effect" in given:
        raise InvalidInputError(
            "Only side effects can be taken together, and only one list of them at a time."
        )
    return given | {"any_side_effect": list(words)}


def _rows(found: Rate) -> Iterator[Record]:
    lead = {"drug": found.subject.name, "kind": found.kind}
    yield tally_row(found, **lead, **dict.fromkeys(found.by, "all"))
    for group in found.groups:
        yield tally_row(group, **lead, **flat(group.group)) | {"name": found.name}


def _display(found: Rate, _: Filters) -> Display:
    change = f"{found.test.movement}: {found.test.direction}." if found.test else "No change can be tested."
    return [tally_grid(found.subject.name, [found]), tally_grid(", ".join(found.by), found.groups), change]


VIEW = View(RateOptions, Rate, rate, _rows, _display)
