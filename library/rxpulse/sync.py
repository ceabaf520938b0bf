"""Between Python's values and the JSON that a push and the feed speak."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import numpy as np
from pydantic_core import to_json

from rxpulse.table import Table
from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import ASPECTS
from rxpulse_services.reviews.browse import ListedReview
from rxpulse_services.reviews.feed import Changes
from rxpulse_services.tables.writing import Table as Rows

_REVIEW_COLUMNS = [
    name
    for name, field in ListedReview.model_fields.items()
    if not field.exclude and name not in ("id", "matches")
]


def items_of(reviews: Any) -> list[Any]:
    if hasattr(reviews, "to_dicts"):  # Polars
        reviews = reviews.to_dicts()
    elif hasattr(reviews, "to_dict"):  # pandas, which has three ways to say that a value is missing
        reviews = reviews.astype(object).where(reviews.notna(), None).to_dict("records")
    elif isinstance(reviews, Mapping):
        reviews = [reviews]
    elif isinstance(reviews, str | bytes) or not isinstance(reviews, Iterable):
        raise InvalidInputError("Give dicts or a frame, with `id` and `drug`. For a file, use import_file.")
    return [_item(row) if isinstance(row, Mapping) else row for row in reviews]


def changes_table(page: Changes) -> Table[Changes]:
    """Lists and mappings stand in their cells as JSON."""
    rows = []
    for change in page.items:
        review = change.review.model_dump() if change.review else {}
        cells = zip(_REVIEW_COLUMNS, map(review.get, _REVIEW_COLUMNS), strict=True)
        flat = {
            name: to_json(cell).decode() if isinstance(cell, list | dict) else cell for name, cell in cells
        }
        rows.append({"review_id": change.review_id, "gone": change.review is None} | flat)
    return Table(Rows.of(rows, ["review_id", "gone", *_REVIEW_COLUMNS]), page)


def _item(row: Mapping[str, Any]) -> dict[str, Any]:
    """A frame is flat, so a rating may have a column of its own."""
    item: dict[str, Any] = _plain(row)
    if item.get("ratings") is None:
        item["ratings"] = {aspect: item.pop(aspect, None) for aspect in ASPECTS}
    return item


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, date | float) and value != value:  # NaN and NaT
        return None
    return value.isoformat() if isinstance(value, date) else value
