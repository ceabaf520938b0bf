"""Where a chart's marks go, as shares of its width and height. The templates draw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from math import ceil

from rxpulse_ml.labels import Aspect
from rxpulse_services.brief.evidence import HANDFUL
from rxpulse_services.drugs.rate import GroupRate
from rxpulse_services.drugs.trend import Point
from rxpulse_services.records.vocabulary import UNKNOWN
from rxpulse_services.statistics.periods import Interval, period_numbers
from rxpulse_services.statistics.shares import Share

_MOST_LABELS = 8
_SCALES = (0.04, 0.12, 0.2, 0.4, 0.6, 0.8, 1)  # each parts into four whole percentages


@dataclass(frozen=True)
class Column:
    point: Point
    left: float
    middle: float
    width: float
    volume: float
    stars: Share
    n: int
    labelled: bool


@dataclass(frozen=True)
class TrendChart:
    columns: list[Column]
    most: int
    # SVG point lists in a 100 × 100 box. A period without reviews breaks them.
    bands: list[str]
    star_lines: list[str]
    text_lines: list[str]


def trend_chart(points: list[Point], aspect: Aspect) -> TrendChart:
    width, most = 1 / len(points), max(point.reviews or 0 for point in points)
    columns = [
        Column(
            point=point,
            left=index * width,
            middle=(index + 0.5) * width,
            width=width,
            volume=(point.reviews or 0) / max(most, 1),
            stars=point.ratings[aspect].positive if point.ratings else Share(),
            n=point.ratings[aspect].n if point.ratings else 0,
            labelled=index % ceil(len(points) / _MOST_LABELS) == 0,
        )
        for index, point in enumerate(points)
    ]
    stars = _runs([(column.middle, column.stars) for column in columns])
    text = _runs([(c.middle, c.point.text[aspect].positive if c.point.text else Share()) for c in columns])
    return TrendChart(
        columns,
        most,
        bands=[f"{_line(run, 'high')} {_line(run[::-1], 'low')}" for run in stars],
        star_lines=[_line(run, "share") for run in stars],
        text_lines=[_line(run, "share") for run in text],
    )


def _runs(marks: list[tuple[float, Share]]) -> list[list[tuple[float, Share]]]:
    return [list(run) for known, run in groupby(marks, lambda mark: mark[1].share is not None) if known]


def _line(run: list[tuple[float, Share]], value: str, top: float = 1) -> str:
    return " ".join(f"{100 * x:.2f},{100 - 100 * getattr(share, value) / top:.2f}" for x, share in run)


@dataclass(frozen=True)
class RateColumn:
    period: GroupRate
    left: float
    middle: float
    width: float


@dataclass(frozen=True)
class RateChart:
    columns: list[RateColumn]
    labelled: list[RateColumn]
    top: float  # the share at the upper edge
    line: str  # an SVG point list in a 100 × 100 box


def rate_chart(periods: Sequence[GroupRate], interval: Interval) -> RateChart | None:
    """Periods with a handful of texts are left out, or their noise would set the scale."""
    drawn = [period for period in periods if period.name != UNKNOWN and period.of >= HANDFUL]
    if len(drawn) < 2:
        return None
    starts = [date.fromisoformat(period.filters["since"]).toordinal() for period in drawn]
    places = period_numbers(starts, interval).tolist()
    width = 1 / (places[-1] - places[0] + 1)
    lefts = [(place - places[0]) * width for place in places]
    columns = [RateColumn(p, left, left + width / 2, width) for p, left in zip(drawn, lefts, strict=True)]
    top = next(top for top in _SCALES if all((period.share.high or 0) <= top for period in drawn))
    labelled = columns[:1]
    for column in columns:
        if column.left - labelled[-1].left >= 1 / _MOST_LABELS:
            labelled.append(column)
    line = _line([(column.middle, column.period.share) for column in columns], "share", top)
    return RateChart(columns, labelled, top, line)
