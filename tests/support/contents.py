"""All that a store holds for its users, in a form that two stores can be compared by."""

from sqlalchemy import select

from rxpulse_services.db.tables.analysis import findings, scores
from rxpulse_services.db.tables.models import models
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import links_with_listings, review_listings, reviews
from rxpulse_services.models.registry import aggregate_model
from rxpulse_services.records.review import REVIEW_FIELDS


def contents(store):
    """Without ids, which depend on the order in which jobs happened to run."""
    with store.read() as connection:
        current = (scores.c.review_id == reviews.c.id) & (scores.c.model_id == aggregate_model(connection).id)
        query = (
            select(
                listings.c.name,
                listings.c.drug,
                reviews.c.verdict,
                *(reviews.c[name] for name in REVIEW_FIELDS),
            )
            .add_columns(findings.c.found, scores.c.satisfaction_positive)
            .select_from(links_with_listings.join(reviews, reviews.c.id == review_listings.c.review_id))
            .outerjoin(findings, findings.c.review_id == reviews.c.id)
            .outerjoin(scores, current)
        )
        rows = sorted((repr(row[:-1]), row[-1]) for row in connection.execute(query))
        files = sorted(str(manifest["files"]) for manifest in connection.scalars(select(models.c.manifest)))
    return {
        "reviews": [row for row, _ in rows],
        "scores": [score or -1 for _, score in rows],
        "models": files,
    }


def assert_same(ours, theirs):
    assert (ours["reviews"], ours["models"]) == (theirs["reviews"], theirs["models"])
    assert max(abs(a - b) for a, b in zip(ours["scores"], theirs["scores"], strict=True)) < 1e-6
