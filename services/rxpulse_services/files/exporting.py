"""Writing stored reviews to a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import Row, func, select, true

from rxpulse_services.db.tables import links_with_listings, listings, review_listings, reviews
from rxpulse_services.files.output import as_text, csv_writer
from rxpulse_services.reviews.sets import listings_of_set
from rxpulse_services.store import Store

Layout = Literal["full", "paper"]

_RATINGS = ("effectiveness", "ease_of_use", "satisfaction")
_FULL = (
    "source",
    "condition",
    "age",
    "sex",
    "time_on_drug",
    "role",
    "helpful_votes",
    "scale",
    *_RATINGS,
    "text",
)
_HEADERS = {
    "full": ("drug", "date", *_FULL),
    "paper": ("comment", "date", "drug", "effectiveness", "ease of use", "satisfaction"),
}


class Exported(BaseModel):
    rows: int
    left_out: int  # reviews rated out of 10, which the paper's layout cannot mark


def export_reviews(store: Store, output: Path, sets: Sequence[str] = (), layout: Layout = "full") -> Exported:
    """Each review once. `sets` are drugs, collections or data sets; by default all reviews."""
    ids = [id_ for name in sets for id_ in listings_of_set(store, name)]
    product = func.min(listings.c.name).filter(listings.c.drug.is_not(None)).label("product")
    chosen = (
        select(review_listings.c.review_id, product)
        .select_from(links_with_listings)
        .where(listings.c.id.in_(ids) if sets else true())
    )
    named = chosen.group_by(review_listings.c.review_id).subquery()
    query = (
        select(named.c.product, reviews).join(named, named.c.review_id == reviews.c.id).order_by(reviews.c.id)
    )
    done = Exported(rows=0, left_out=0)
    with csv_writer(output) as writer, store.read() as connection:
        writer.writerow(_HEADERS[layout])
        for row in connection.execution_options(yield_per=2000).execute(query):
            if layout == "paper" and row.scale == 10:
                done.left_out += 1
                continue
            cells = _paper_cells(row) if layout == "paper" else _full_cells(row)
            writer.writerow([as_text(cell) if isinstance(cell, str) else cell for cell in cells])
            done.rows += 1
    return done


def _full_cells(row: Row[Any]) -> list[object]:
    return [row.product, row.posted_at or row.day, *(getattr(row, name) for name in _FULL)]


def _paper_cells(row: Row[Any]) -> list[object]:
    """Medinify's columns, with dates as WebMD writes them."""
    date = row.day and f"{row.day.month}/{row.day.day}/{row.day.year}"
    if moment := row.posted_at:
        date += f" {moment.hour % 12 or 12}:{moment:%M:%S} {'AM' if moment.hour < 12 else 'PM'}"
    return [row.text, date, row.product, *(getattr(row, name) for name in _RATINGS)]
