"""Reviews as labelled texts, from the store or from a file."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import func, select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.examples import Example, Examples
from rxpulse_ml.labels import ASPECTS, label_of, stars_of_five
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import links_with_listings, review_listings, reviews
from rxpulse_services.facts.adverts import counts_as_advert
from rxpulse_services.names.ingredients import drug_name
from rxpulse_services.records.reader import ReadOptions, Rejected, ReviewFile
from rxpulse_services.records.review import Review
from rxpulse_services.reviews.sets import listings_of_set


def stored_examples(store: Store, name: str | None = None) -> Examples:
    """The reviews of a collection, data set or drug; by default all. They are grouped by drug."""
    group = (
        select(func.coalesce(func.min(listings.c.drug), func.min(listings.c.key)))
        .select_from(links_with_listings)
        .where(review_listings.c.review_id == reviews.c.id)
        .scalar_subquery()
    )
    fields = ("source", "text", "scale", *ASPECTS)
    query = select(group, reviews.c.verdict, *(reviews.c[field] for field in fields)).where(
        reviews.c.text != ""
    )
    if name:
        listed = review_listings.c.listing_id.in_(listings_of_set(store, name))
        query = query.where(reviews.c.id.in_(select(review_listings.c.review_id).where(listed)))
    with store.read() as connection:
        rows = connection.execute(query.order_by(reviews.c.id)).yield_per(10_000)
        return _collect(
            (drug, Review(**dict(zip(fields, values, strict=True))), verdict)
            for drug, verdict, *values in rows
        )


class ExampleFile(NamedTuple):
    examples: Examples
    rejected: list[Rejected]
    warnings: list[str]  # of those rows, and of cells that could not be read


def file_examples(path: Path, options: ReadOptions | None = None) -> tuple[Examples, list[Rejected]]:
    """A file's rated texts, and the rows that could not be read."""
    return read_examples(path, options)[:2]


def read_examples(path: Path, options: ReadOptions | None = None) -> ExampleFile:
    file, rejected = ReviewFile(path, options or ReadOptions(), dates=False), list[Rejected]()

    def readable() -> Iterator[tuple[str, Review, None]]:
        for row in file:
            if isinstance(row, Rejected):
                rejected.append(row)
            else:
                yield drug_name(row[1] or ""), row[2], None

    examples = _collect(readable())
    warnings = [f"{len(rejected):,} rows were left out. Line {r.line}: {r.reason}." for r in rejected[:1]]
    warnings += file.warnings()
    if not len(examples):
        raise InvalidInputError(" ".join(["The file has no row with both text and a rating.", *warnings]))
    return ExampleFile(examples, rejected, warnings)


def _collect(rows: Iterable[tuple[str, Review, str | None]]) -> Examples:
    """From each review with its group and any verdict. Adverts are left out."""
    return Examples.collect(
        _example(review, group)
        for group, review, verdict in rows
        if not counts_as_advert(review.text, verdict)
    )


def _example(review: Review, group: str) -> Example:
    scale = review.scale or 5
    stars = {aspect: stars_of_five(n, scale) for aspect in ASPECTS if (n := getattr(review, aspect))}
    return Example(review.text, {aspect: label_of(n, 5) for aspect, n in stars.items()}, group, stars)
