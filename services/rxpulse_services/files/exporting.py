"""Stored reviews as a table, which `import` reads back."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import select

from rxpulse_ml.labels import ASPECTS, LABELS
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import reviews
from rxpulse_services.facts.scans import is_among
from rxpulse_services.facts.snapshot import Facts, Ids, current_facts, passing_facts
from rxpulse_services.names.brands import brand_of
from rxpulse_services.readers.columns import finding_cells, finding_columns
from rxpulse_services.reviews.browse import ListedReview, Sort, in_order, load_reviews
from rxpulse_services.reviews.selection import Selection
from rxpulse_services.reviews.sets import listings_of_set
from rxpulse_services.tables.writing import Table, write_table

Layout = Literal["full", "paper"]

_RATINGS: tuple[Any, ...] = ("effectiveness", "ease_of_use", "satisfaction")
_PERSON = ("source", "condition", "age", "sex", "time_on_drug", "role")
_FULL: dict[str, type] = {
    "drug": str,
    "date": str,  # to the second where that is known, which a date or time type could not tell apart
    **dict.fromkeys(_PERSON, str),
    **dict.fromkeys(("helpful_votes", "scale", *_RATINGS), int),
    "text": str,
    "review_id": int,
    "side_effects": str,
    **{f"text_{aspect}_{label}": float for aspect in ASPECTS for label in LABELS},
    "model": str,
    **finding_columns(),  # `side_effects` keeps its place above
    "reader": str,  # an import passes over all from the scores to here
    **dict.fromkeys(("source_id", "ingredient", "brand"), str),
}
_PAPER: dict[str, type] = dict.fromkeys(("comment", "date", "drug"), str)
_PAPER |= dict.fromkeys(("effectiveness", "ease of use", "satisfaction"), int)


class Exported(BaseModel):
    rows: int = 0
    left_out: int = Field(0, description="Reviews rated out of 10, which the paper's layout cannot mark.")
    flagged: int = Field(0, description="Adverts and reposts that were left out.")


def selection_table(selection: Selection, sort: Sort = "date", limit: int | None = None) -> Table:
    """The reviews that `list_reviews` pages through."""
    store, facts, asked = selection.pool.store, selection.facts, set(selection.subject.listings.values())
    return _table(store, facts, in_order(facts, selection.ids, sort)[:limit], "full", asked, Exported())


def review_table(
    store: Store, sets: Sequence[str] = (), layout: Layout = "full", with_flagged: bool = False
) -> tuple[Table, Exported]:
    """Each review once. `sets` are drugs, collections or data sets; by default all reviews.

    The counts are complete once the rows have been read.
    """
    asked, facts = [id_ for name in sets for id_ in listings_of_set(store, name)], current_facts(store)
    chosen = is_among(facts["link_listing"], asked) | (not sets)
    every = facts.reviews_of(chosen)
    # Within the sets, or a brand would lose a review that was first posted under another brand.
    reposts = facts.reposts_among(np.where(chosen, facts.link_drugs, -1))
    ids = every if with_flagged else facts.reviews_of(chosen & ~reposts)
    ids = ids if with_flagged else ids[~facts["advert"].take(ids)]
    done = Exported(flagged=len(every) - len(ids))
    return _table(store, facts, ids, layout, _names(store, asked), done), done


def export_reviews(
    store: Store, output: Path, sets: Sequence[str] = (), layout: Layout = "full", with_flagged: bool = False
) -> Exported:
    with passing_facts(store):
        table, done = review_table(store, sets, layout, with_flagged)
        write_table(table, output)
    return done


def _names(store: Store, ids: list[int]) -> set[str]:
    with store.read() as connection:
        return set(
            connection.scalars(select(listings.c.name).where(is_one_of(connection, listings.c.id, ids)))
        )


def _table(store: Store, facts: Facts, ids: Ids, layout: Layout, asked: set[str], done: Exported) -> Table:
    kept = _kept_columns(store, ids) if layout == "full" else []
    drugs = dict(facts.listings.values())

    @cache
    def named(product: str | None) -> tuple[str | None, str | None]:
        """The product's ingredient and brand."""
        drug = drugs.get(product or "")
        return drug, brand_of(product, drug) if product and drug else None

    def rows() -> Any:
        for review in load_reviews(store, facts, ids):
            # A review may also be listed under a drug that nobody asked for.
            product = min(asked.intersection(review.products) or review.products, default=None)
            if layout == "paper" and review.scale == 10:
                done.left_out += 1
                continue
            done.rows += 1
            if layout == "paper":
                yield _paper_cells(review, product)
            else:
                yield [
                    *_full_cells(review, product, named(product), facts.reader),
                    *map(review.fields.get, kept),
                ]

    return Table(_PAPER if layout == "paper" else _FULL | {f"field.{name}": str for name in kept}, rows())


def _kept_columns(store: Store, ids: Ids) -> list[str]:
    query = select(reviews.c.fields).distinct().where(reviews.c.fields.is_not(None))
    with store.read() as connection:
        found = connection.scalars(query.where(is_one_of(connection, reviews.c.id, ids.tolist())))
        return sorted({name for fields in found for name in json.loads(fields)})


def _full_cells(
    review: ListedReview, product: str | None, names: Sequence[str | None], reader: str
) -> list[object]:
    effects, *others = finding_cells(((f.kind, f.value) for f in review.findings), review.read_for)
    return [
        product,
        review.date and str(review.posted_at or review.date),
        *(getattr(review, name) for name in (*_PERSON, "helpful_votes", "scale")),
        *map(review.ratings.get, _RATINGS),
        review.text,
        review.id,
        effects,
        *(review.probabilities.get(aspect, {}).get(label) for aspect in ASPECTS for label in LABELS),
        review.model,
        *others,
        reader if review.read_for else "not analysed" if review.text else None,
        review.source_id,
        *names,
    ]


def _paper_cells(review: ListedReview, product: str | None) -> list[object]:
    """Medinify's columns, with dates as WebMD writes them."""
    day = review.date and f"{review.date.month}/{review.date.day}/{review.date.year}"
    if moment := review.posted_at:
        day = f"{day} {moment.hour % 12 or 12}:{moment:%M:%S} {'AM' if moment.hour < 12 else 'PM'}"
    return [review.text, day, product, *map(review.ratings.get, _RATINGS)]
