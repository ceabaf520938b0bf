"""Which blocks of reviews the production model and the side-effect extractor have yet to read."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from rxpulse_services.db.blocks import next_revision
from rxpulse_services.db.tables.models import aliases, models
from rxpulse_services.db.tables.reviews import blocks, corpus
from rxpulse_services.facts.building import layout
from rxpulse_services.models.registry import PRODUCTION, forget_scores


@dataclass(frozen=True)
class Backlog:
    model_id: int
    version: str
    stamp: str  # what a block's `analysed_by` says once it is done
    aggregate_model_id: int | None
    blocks: list[int]
    has_reviews: bool

    @property
    def due(self) -> bool:
        return bool(self.blocks) or (self.has_reviews and self.aggregate_model_id != self.model_id)


def read_backlog(connection: Connection) -> Backlog:
    model_id, version, aggregate, last_review_id = connection.execute(
        select(
            models.c.id, models.c.version, corpus.c.aggregate_model_id, corpus.c.last_review_id
        ).select_from(aliases.join(models).join(corpus, aliases.c.name == PRODUCTION))
    ).one()
    stamp = f"{model_id} {layout()}"
    waiting = (
        select(blocks.c.number).where(blocks.c.analysed_by.is_distinct_from(stamp)).order_by(blocks.c.number)
    )
    return Backlog(model_id, version, stamp, aggregate, list(connection.scalars(waiting)), last_review_id > 0)


def switch_aggregates_if_done(connection: Connection) -> None:
    """The outgoing version keeps its scores, which makes moving back quick. Needs the corpus lock."""
    backlog = read_backlog(connection)
    if backlog.due and not backlog.blocks:
        connection.execute(corpus.update().values(aggregate_model_id=backlog.model_id))
        next_revision(connection)
        kept = [backlog.model_id, backlog.aggregate_model_id or backlog.model_id]
        forget_scores(
            connection, connection.scalars(select(models.c.id).where(models.c.id.not_in(kept))).all()
        )
