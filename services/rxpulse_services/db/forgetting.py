"""Dropping what was read from reviews."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.tables.analysis import corrections, findings, packed_blocks, reader_versions, scores
from rxpulse_services.db.tables.models import models


def forget_analysis(connection: Connection, ids: Collection[int], *, gone: bool = False) -> None:
    """Of every version. Corrections go only with a review that is `gone`. Needs the corpus lock."""
    if not ids:
        return
    for version, known in ((scores.c.model_id, models.c.id), (findings.c.reader_id, reader_versions.c.id)):
        of_any = version.in_(select(known))  # lets the primary key serve
        table = version.table
        connection.execute(table.delete().where(of_any, is_one_of(connection, table.c.review_id, ids)))
    if gone:
        connection.execute(corrections.delete().where(is_one_of(connection, corrections.c.review_id, ids)))
        numbers = {id_ // BLOCK_SIZE for id_ in ids}
        connection.execute(
            packed_blocks.delete().where(is_one_of(connection, packed_blocks.c.number, numbers))
        )
