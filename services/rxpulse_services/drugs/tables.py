"""Each statistical answer as flat rows, for a spreadsheet."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from rxpulse_ml.labels import ASPECTS
from rxpulse_services.core.paging import Page
from rxpulse_services.drugs.breakdown import Breakdown
from rxpulse_services.drugs.comparison import Comparison, Sides
from rxpulse_services.drugs.ranking import Ranking
from rxpulse_services.drugs.sentiment import Sentiment
from rxpulse_services.drugs.side_effects import SideEffects
from rxpulse_services.drugs.summaries import Summary
from rxpulse_services.drugs.trend import Point, Trend
from rxpulse_services.tables.writing import Table

Answer = Sentiment | Breakdown | Trend | Comparison | Ranking | SideEffects
Record = dict[str, Any]


def table_of(answer: Answer) -> Table:
    """Shares run from 0 to 1. Where an answer has three aspects, each has a row."""
    about = {"model": answer.model, "notice": answer.notice}
    return Table.of([record | about for record in _records(answer)])


def page_table(page: Page[Any]) -> Table:
    return Table.of([_flat(item.model_dump()) for item in page.items], ["name"])


def _records(answer: Answer) -> Iterator[Record]:
    match answer:
        case Sentiment():
            yield from _by_aspect({"drug": answer.drug.name}, answer)
        case Breakdown():
            for group in answer.groups:
                yield from _by_aspect({"drug": answer.drug.name, **_flat(group.group)}, group)
        case Trend():
            for point in answer.points:
                when = point.model_dump(include={"period", "since", "until", "covered"})
                yield from _by_aspect({"drug": answer.drug.name, **when}, point)
        case Comparison():
            period = dict(answer.period or {})
            yield from _sides(dict.fromkeys(answer.by, "all") | period, answer)
            for sides in answer.groups:
                yield from _sides(_flat(sides.group) | period, sides)
        case Ranking():
            for ranked in answer.items:
                own = _flat(ranked.model_dump(include={"rank", "drug", "shrunk", "first_date", "last_date"}))
                yield from (row for row in _by_aspect(own, ranked) if row["aspect"] == answer.aspect)
        case SideEffects():
            for effect in answer.items:
                figures = effect.model_dump(exclude={"quotations", "filters", "concept", "body_system"})
                yield {
                    **{
                        "drug": answer.drug.name,
                        "concept": effect.concept,
                        "body_system": effect.body_system,
                    },
                    **{"aspect": answer.aspect, "reviews_read": answer.reviews, **_flat(figures)},
                    "background": answer.background.description,
                    "quotation": next((quotation.text for quotation in effect.quotations), None),
                }


def _by_aspect(lead: Record, summary: Summary | Point) -> Iterator[Record]:
    for aspect in ASPECTS:
        shares = {"stars": summary.ratings, "text": summary.text}
        figures = _flat({name: by_aspect[aspect] for name, by_aspect in shares.items() if by_aspect})
        yield {
            **lead,
            "aspect": aspect,
            "reviews": summary.reviews,
            **figures,
            "reviews_url": summary.reviews_url,
        }


def _sides(lead: Record, sides: Sides) -> Iterator[Record]:
    """Each later drug's rows say how the first drug differs from it."""
    for summary, contrast in zip(sides.drugs, [None, *sides.differences], strict=True):
        for row in _by_aspect({"drug": summary.drug, **lead}, summary):
            if contrast:
                found: dict[str, Any] = {
                    "stars": contrast.ratings,
                    "adjusted": contrast.adjusted,
                    "text": contrast.text,
                }
                row |= _flat({f"first_minus_this_{name}": by[row["aspect"]] for name, by in found.items()})
            yield row


def _flat(values: Mapping[Any, Any], prefix: str = "") -> Record:
    """Nested names joined by underscores, so that `{"positive": {"share": …}}` is the column `positive`."""
    flat: Record = {}
    for name, value in values.items():
        column = prefix[:-1] if prefix and name in ("share", "value", "difference") else prefix + name
        if isinstance(value, BaseModel | dict):
            flat |= _flat(dict(value), f"{column}_")
        elif value is not None:
            flat[column] = "; ".join(map(str, value)) if isinstance(value, list) else value
    return flat
