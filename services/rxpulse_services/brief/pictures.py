"""A brief's bars and lines as PNG. Pillow draws them in less time than a plotting library takes to import."""

from collections.abc import Iterator
from datetime import date
from io import BytesIO
from itertools import groupby
from math import ceil

from PIL import Image, ImageDraw, ImageFont

from rxpulse_services.brief.document import TEXT_WIDTH, Bar, Chart

BAR_HEIGHT, CHART_HEIGHT = 0.26, 4.6
COLOURS = ("#2f74bd", "#d97a14", "#7a62b3", "#1f8a70", "#b8436b", "#556375")
MARKERS = "●■▲◆▼◀"  # so that the lines can be told apart without colour

_SHAPES = ((24, 0), (4, 0), (3, 0), (4, 45), (3, 180), (3, 90))  # each marker's sides and rotation
_DOTS = 120  # to the centimetre
_SMOOTHING = 2
_INK, _MUTED, _RULE, _TRACK = "#17212e", "#556375", "#dde3ea", "#edf0f4"
_MOST_LABELS = 9
_DAYS_IN_MONTHS = 600  # a longer axis is labelled in years


def bar_picture(bar: Bar) -> bytes:
    width, height = round(bar.width * _DOTS), round(BAR_HEIGHT * _DOTS)
    image = Image.new("RGB", (width, height), _TRACK)
    pen = ImageDraw.Draw(image, "RGBA")
    low, end, high = (
        (width - 2) * (x or 0) / bar.top for x in (bar.share.low, bar.share.share, bar.share.high)
    )
    if end:
        pen.rectangle((0, 0, end, height), f"{COLOURS[bar.series]}b0")
    pen.line((low, height / 2, high, height / 2), _INK, 3)
    for x in (low, high):
        pen.line((x, height / 4, x, height * 3 / 4), _INK, 3)
    return _png(image)


def chart_picture(chart: Chart) -> bytes:
    cm = _DOTS * _SMOOTHING
    image = Image.new("RGB", (round(TEXT_WIDTH * cm), round(CHART_HEIGHT * cm)), "white")
    pen, font = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(0.29 * cm)
    days = [point[0] for series in chart.series for point in series.points if point]
    first, last = min(days), max(days)

    def at(day: date, share: float | None) -> tuple[float, float]:
        across = (day - first) / (last - first)
        return cm * (1.4 + (TEXT_WIDTH - 2.2) * across), cm * (
            0.2 + (CHART_HEIGHT - 0.8) * (1 - (share or 0))
        )

    for share in (0, 0.25, 0.5, 0.75, 1):
        _, y = at(first, share)
        pen.line((cm, y, image.width, y), _RULE, 4)
        pen.text((0.85 * cm, y), f"{share:.0%}", _MUTED, font, "rm")
    for day, name in _ticks(first, last):
        pen.text((at(day, 0)[0], image.height - 0.1 * cm), name, _MUTED, font, "ms")
    for series, colour, (sides, rotation) in zip(chart.series, COLOURS, _SHAPES, strict=False):
        for run in ([*filter(None, points)] for known, points in groupby(series.points, bool) if known):
            band = [*(at(day, s.high) for day, s in run), *(at(day, s.low) for day, s in run[::-1])]
            pen.polygon(band, f"{colour}26")
            if len(run) == 1:
                pen.line(band, f"{colour}40", round(0.12 * cm))
            pen.line([at(day, s.share) for day, s in run], colour, round(0.045 * cm), "curve")
            for day, s in run:
                pen.regular_polygon((*at(day, s.share), 0.1 * cm), sides, rotation, colour)
    return _png(image.reduce(_SMOOTHING))


def _ticks(first: date, last: date) -> Iterator[tuple[date, str]]:
    """At the middle of a year or a month, where its point lies."""
    years = range(first.year, last.year + 1)
    if (last - first).days > _DAYS_IN_MONTHS:
        ticks = [(date(year, 7, 1), str(year)) for year in years]
    else:
        ticks = [(day := date(year, month, 15), f"{day:%b %Y}") for year in years for month in range(1, 13)]
    margin = (last - first) / 40
    ticks = [(day, name) for day, name in ticks if first - day <= margin and day - last <= margin]
    yield from ticks[:: max(ceil(len(ticks) / _MOST_LABELS), 1)]


def _png(image: Image.Image) -> bytes:
    image.save(content := BytesIO(), "PNG", compress_level=3)
    return content.getvalue()
