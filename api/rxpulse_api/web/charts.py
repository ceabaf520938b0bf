"""Where a chart's marks go, as shares of its width and height. The templates draw them."""

from dataclasses import dataclass
from itertools import groupby
from math import ceil

from rxpulse_ml.labels import Aspect
from rxpulse_services.drugs.trend import Point
from rxpulse_services.statistics.shares import Share

_MOST_LABELS = 8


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


def _line(run: list[tuple[float, Share]], value: str) -> str:
    return " ".join(f"{100 * x:.2f},{100 - 100 * getattr(share, value):.2f}" for x, share in run)
