"""A drug's shares over time, and whether they move."""

from collections.abc import Iterator
from datetime import date
from typing import Any, ClassVar

from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import ASPECTS, LABELS, Aspect
from rxpulse_services.core.fields import Strict
from rxpulse_services.drugs.answers import Period, SubjectAnswer, about
from rxpulse_services.drugs.change import ChangeTest, change_test
from rxpulse_services.drugs.display import FIGURES, Display, Grid, figures
from rxpulse_services.drugs.grouping import MAX_GROUPS, within_period
from rxpulse_services.drugs.rows import Record, by_aspect
from rxpulse_services.drugs.summaries import Summary, reviews_link, summarise
from rxpulse_services.drugs.view import View
from rxpulse_services.facts.building import UNRATED
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.reviews.filters import Filters, FilterValues
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.statistics.periods import Interval, period_name, period_numbers
from rxpulse_services.statistics.shares import Shares


class TrendOptions(Strict):
    interval: Interval = "year"


class Point(BaseModel):
    """Outside the drug's coverage nothing is known, so every figure is null. Inside, none is 0 reviews."""

    period: str
    since: date
    until: date
    covered: bool
    reviews: int | None = None
    ratings: dict[Aspect, Shares] | None = None
    text: dict[Aspect, Shares] | None = None
    filters: FilterValues | None = None
    reviews_url: str | None = None

    @property
    def summary(self) -> Summary | None:
        return Summary.model_validate(dict(self)) if self.covered else None


class TrendTest(ChangeTest):
    """Of whether each review's stars are positive."""

    measure: ClassVar[str] = "The positive share"
    aspect: Aspect


class Trend(SubjectAnswer):
    interval: Interval
    coverage: Period | None = Field(description="From the drug's first review to its last, unfiltered.")
    reviews: int = Field(description="Those of all points, plus `undated`.")
    undated: int
    points: list[Point]
    test: TrendTest | None = Field(description="Null with under 20 ratings, 28 days, or no variation.")


def trend(selection: Selection, options: TrendOptions) -> Trend:
    ids = selection.ids
    dated = ids[selection.facts["day"].take(ids) != 0]
    return Trend(
        interval=options.interval,
        coverage=Period.of(selection.pool.coverage),
        reviews=len(ids),
        undated=len(ids) - len(dated),
        points=_points(selection, dated, options.interval),
        test=trend_test(selection.facts, dated, selection.filters.aspect),
        **about(selection, ids, "scores"),
    )


def trend_test(facts: Facts, ids: Ids, aspect: Aspect) -> TrendTest | None:
    labels = facts[aspect].take(ids)
    test = change_test(
        facts["day"].take(ids[labels != UNRATED]),
        labels[labels != UNRATED] == LABELS.index("positive"),
        fewest=1,
    )
    return TrendTest(**dict(test), aspect=aspect) if test else None


def _points(selection: Selection, ids: Ids, interval: Interval) -> list[Point]:
    filters, days = selection.filters, selection.facts["day"].take(ids)
    # Flagged reviews, which a caller may ask for, can lie outside the coverage.
    known = [
        *map(date.toordinal, selection.pool.coverage or ()),
        *([days.min(), days.max()] if len(days) else []),
    ]
    if not known:
        return []
    since = (
        filters.since.toordinal() if filters.since else min(*known, (filters.until or date.max).toordinal())
    )
    until = filters.until.toordinal() if filters.until else max(*known, since)
    first, last = period_numbers([since, until], interval).tolist()
    if last - first >= MAX_GROUPS:
        raise InvalidInputError(f"That makes over {MAX_GROUPS:,} periods. Bring since and until closer.")
    opens, closes = (date.fromordinal(day).isoformat() for day in (min(known), max(known)))
    sources = [
        reviews_link(selection.subject.name, within_period(filters.given(), n, interval))
        for n in range(first, last + 1)
    ]
    points = []
    for number, summary in enumerate(
        summarise(selection.facts, ids, period_numbers(days, interval) - first, sources), first
    ):
        bounds: dict[str, Any] = {name: summary["filters"][name] for name in ("since", "until")}
        covered = bounds["since"] <= closes and opens <= bounds["until"]
        counted = dict(summary) if covered else {}
        points.append(
            Point.model_validate(
                {"period": period_name(number, interval), "covered": covered, **bounds, **counted}
            )
        )
    return points


def describe_change(test: TrendTest | None) -> str:
    if test is None:
        return "Too few dated ratings to test for a change."
    return f"{test.movement}: {test.direction}."


def _rows(found: Trend) -> Iterator[Record]:
    for point in found.points:
        lead = {
            "drug": found.subject.name,
            **point.model_dump(include={"period", "since", "until", "covered"}),
        }
        summary, unknown = point.summary, dict.fromkeys(("reviews", "reviews_url"))
        yield from by_aspect(lead, summary) if summary else (lead | {"aspect": a} | unknown for a in ASPECTS)


def _display(found: Trend, filters: Filters) -> Display:
    rows = [
        (point.period, *(figures(summary, filters.aspect) if (summary := point.summary) else ["not covered"]))
        for point in found.points
    ]
    return [
        f"{found.subject.name}, {filters.aspect}: {found.reviews:,} reviews, "
        f"of which {found.undated:,} have no date",
        Grid(("Period", *FIGURES), rows),
        describe_change(found.test),
    ]


VIEW = View(TrendOptions, Trend, trend, _rows, _display)
