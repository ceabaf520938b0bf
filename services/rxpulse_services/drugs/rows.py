"""Answers as flat rows, for a spreadsheet. Shares run from 0 to 1."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from rxpulse_ml.labels import ASPECTS
from rxpulse_services.core.paging import Page
from rxpulse_services.drugs.summaries import Summary
from rxpulse_services.tables.writing import Table

Record = dict[str, Any]


def page_table(page: Page[Any]) -> Table:
    return Table.of([flat(item.model_dump()) for item in page.items], ["name"])


def by_aspect(lead: Record, summary: Summary) -> Iterator[Record]:
    for aspect in ASPECTS:
        shares = {"stars": summary.ratings, "text": summary.text}
        figures = flat({name: each[aspect] for name, each in shares.items()})
        yield {
            **lead,
            "aspect": aspect,
            "reviews": summary.reviews,
            **figures,
            "reviews_url": summary.reviews_url,
        }


def flat(values: Mapping[Any, Any], prefix: str = "") -> Record:
    """Nested names joined by underscores, so that `{"positive": {"share": …}}` is the column `positive`."""
    cells: Record = {}
    for name, value in values.items():
        column = prefix[:-1] if prefix and name in ("share", "value", "difference") else prefix + name
        if isinstance(value, BaseModel | dict):
            cells |= flat(dict(value), f"{column}_")
        elif value is not None:
            cells[column] = "; ".join(map(str, value)) if isinstance(value, list) else value
    return cells
