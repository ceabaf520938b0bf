"""Which blocks of reviews the production model and the readers have yet to read."""

from dataclasses import dataclass

from sqlalchemy import Connection, exists, select

from rxpulse_services.db.blocks import next_revision
from rxpulse_services.db.tables.analysis import packed_blocks
from rxpulse_services.db.tables.models import aliases, models
from rxpulse_services.db.tables.reviews import blocks, corpus
from rxpulse_services.facts.building import LAYOUT
from rxpulse_services.facts.packing import IN_EVERY_BLOCK
from rxpulse_services.models.registry import PRODUCTION, forget_scores
from rxpulse_services.readers.versions import Rollout, label_of, read_rollout, switch_readers


@dataclass(frozen=True)
class Backlog:
    model_id: int
    version: str
    stamp: str  # what a block's `analysed_by` says once it is done
    aggregate_model_id: int | None
    readers: Rollout
    blocks: list[int]
    has_reviews: bool

    @property
    def due(self) -> bool:
        """An install whose readers are superseded leaves the work to the newer one."""
        behind = self.aggregate_model_id != self.model_id or self.readers.pending
        return not self.readers.superseded and (bool(self.blocks) or (self.has_reviews and behind))

    @property
    def answers_follow(self) -> bool:
        """Whether what is read counts at once. A new model or reader counts only when it has read all."""
        readers = self.readers
        same_readers = not readers.superseded and readers.in_use == readers.installed
        return same_readers and self.aggregate_model_id in (None, self.model_id)


def read_backlog(connection: Connection) -> Backlog:
    model_id, version, aggregate, last_review_id = connection.execute(
        select(
            models.c.id, models.c.version, corpus.c.aggregate_model_id, corpus.c.last_review_id
        ).select_from(aliases.join(models).join(corpus, aliases.c.name == PRODUCTION))
    ).one()
    stamp = f"{model_id} {label_of()}"
    packed_before_upgrade = exists().where(
        packed_blocks.c.model_id == model_id,
        packed_blocks.c.readers == label_of(),
        packed_blocks.c.number == blocks.c.number,
        packed_blocks.c.part == IN_EVERY_BLOCK,
        packed_blocks.c.layout < LAYOUT,
    )
    waiting = select(blocks.c.number).where(
        blocks.c.analysed_by.is_distinct_from(stamp) | packed_before_upgrade
    )
    numbers = list(connection.scalars(waiting.order_by(blocks.c.number)))
    return Backlog(model_id, version, stamp, aggregate, read_rollout(connection), numbers, last_review_id > 0)


def switch_aggregates_if_done(connection: Connection, backlog: Backlog) -> bool:
    """The outgoing model keeps its scores, which makes moving back quick. Needs the corpus lock."""
    if not backlog.due or backlog.blocks:
        return False
    if backlog.aggregate_model_id != backlog.model_id:
        connection.execute(corpus.update().values(aggregate_model_id=backlog.model_id))
        kept = [backlog.model_id, backlog.aggregate_model_id or backlog.model_id]
        forget_scores(
            connection, connection.scalars(select(models.c.id).where(models.c.id.not_in(kept))).all()
        )
    switch_readers(connection, backlog.readers.installed)
    next_revision(connection)
    return True
