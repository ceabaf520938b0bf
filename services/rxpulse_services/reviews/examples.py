"""Stored reviews as labelled texts."""

from collections.abc import Iterator

from sqlalchemy import func, select

from rxpulse_ml.examples import Example
from rxpulse_ml.labels import ASPECTS, label_of
from rxpulse_services.db.tables import listings, review_listings, reviews
from rxpulse_services.reviews.review import Review
from rxpulse_services.store import Store


def example_of(review: Review, group: str) -> Example:
    stars = {aspect: getattr(review, aspect) for aspect in ASPECTS}
    labels = {aspect: label_of(n, review.scale) for aspect, n in stars.items() if n and review.scale}
    return Example(review.text, labels, group)


def stored_examples(store: Store) -> Iterator[Example]:
    """Every stored review with text, grouped by its drug or data set."""
    group = (
        select(func.coalesce(func.min(listings.c.drug), func.min(listings.c.key)))
        .select_from(review_listings.join(listings))
        .where(review_listings.c.review_id == reviews.c.id)
        .scalar_subquery()
    )
    fields = ("source", "text", "scale", *ASPECTS)
    query = select(group, *(reviews.c[name] for name in fields)).where(reviews.c.text != "")
    with store.read() as connection:
        for name, *values in connection.execute(query.order_by(reviews.c.id)).yield_per(10_000):
            yield example_of(Review(**dict(zip(fields, values, strict=True))), name)
