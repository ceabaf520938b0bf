"""Reviews as labelled texts, from the store or from a file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from sqlalchemy import func, select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.examples import Example, Examples
from rxpulse_ml.labels import ASPECTS, label_of
from rxpulse_services.db.tables import links_with_listings, listings, review_listings, reviews
from rxpulse_services.drugs.names import drug_name
from rxpulse_services.files.reader import ReadOptions, Rejected, ReviewFile
from rxpulse_services.reviews.filters import in_listings
from rxpulse_services.reviews.review import Review
from rxpulse_services.reviews.sets import listings_of_set
from rxpulse_services.store import Store


def stored_examples(store: Store, name: str | None = None) -> Examples:
    """The reviews of a collection, data set or drug; by default all. They are grouped by drug."""
    group = (
        select(func.coalesce(func.min(listings.c.drug), func.min(listings.c.key)))
        .select_from(links_with_listings)
        .where(review_listings.c.review_id == reviews.c.id)
        .scalar_subquery()
    )
    fields = ("source", "text", "scale", *ASPECTS)
    query = select(group, *(reviews.c[field] for field in fields)).where(reviews.c.text != "")
    if name:
        query = query.where(in_listings(listings_of_set(store, name)))
    with store.read() as connection:
        rows = connection.execute(query.order_by(reviews.c.id)).yield_per(10_000)
        return _collect((drug, Review(**dict(zip(fields, values, strict=True)))) for drug, *values in rows)


def file_examples(path: Path, options: ReadOptions | None = None) -> tuple[Examples, list[Rejected]]:
    """A file's rated texts, and the rows that could not be read."""
    rejected: list[Rejected] = []

    def readable() -> Iterator[tuple[str, Review]]:
        for row in ReviewFile(path, options or ReadOptions(), dates=False):
            if isinstance(row, Rejected):
                rejected.append(row)
            else:
                yield drug_name(row[1] or ""), row[2]

    examples = _collect(readable())
    if not len(examples):
        raise InvalidInputError(
            " ".join(["The file has no row with both text and a rating.", *left_out(rejected)])
        )
    return examples, rejected


def left_out(rejected: list[Rejected]) -> list[str]:
    """A warning, if there is anything to warn of."""
    return [f"{len(rejected):,} rows were left out. Line {row.line}: {row.reason}." for row in rejected[:1]]


def _collect(rows: Iterable[tuple[str, Review]]) -> Examples:
    return Examples.collect(
        Example(
            review.text,
            {
                a: label_of(stars, review.scale)
                for a in ASPECTS
                if (stars := getattr(review, a)) and review.scale
            },
            group,
        )
        for group, review in rows
    )
