"""Keeping every stored review scored by the production model and searched for side effects."""

import json
import time
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from sqlalchemy import Connection, exists, select

from rxpulse_ml.labels import LABELS
from rxpulse_ml.model import Model
from rxpulse_ml.progress import Progress, silent
from rxpulse_ml.side_effects.extract import extract
from rxpulse_ml.side_effects.vocabulary import fingerprint
from rxpulse_services.core.locks import claim
from rxpulse_services.db.blocks import BLOCK_SIZE, in_block, next_revision
from rxpulse_services.db.bulk import insert_rows, is_one_of, refresh_statistics
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.analysis import findings, scores
from rxpulse_services.db.tables.names import listings
from rxpulse_services.db.tables.reviews import blocks, links_with_listings, review_listings, reviews
from rxpulse_services.facts.packing import pack_blocks
from rxpulse_services.models.classify import score_texts
from rxpulse_services.models.registry import load_version
from rxpulse_services.names.ingredients import names_of
from rxpulse_services.reviews.backlog import Backlog, read_backlog, switch_aggregates_if_done

_Rows = list[tuple[Any, ...]]


def analyse_reviews(store: Store, progress: Progress = silent) -> dict[str, Any]:
    """Work until nothing waits, then let aggregates use this version. Several may share the work."""
    load = lru_cache(maxsize=1)(partial(load_version, store))
    scored = most = 0
    while True:
        with store.read() as connection:
            backlog = read_backlog(connection)
        if not backlog.due:
            break
        most = max(most, len(backlog.blocks), 1)
        progress(1 - len(backlog.blocks) / most, "reading reviews")
        for number in backlog.blocks:
            # The claim only spares work done twice.
            if held := claim(store.settings.data_dir / "claims" / str(number)):
                with held:
                    scored += _analyse_block(store, number, backlog, load(backlog.version))
                break
        else:
            with store.write() as connection:
                lock_corpus(connection)
                switch_aggregates_if_done(connection)
            time.sleep(0.2 if backlog.blocks else 0)  # others hold what is left
    pack_blocks(store, backlog.model_id)
    if scored > BLOCK_SIZE:
        with store.write() as connection:
            refresh_statistics(connection, scores, findings)
    return {"model": backlog.version, "scored": scored}


def _analyse_block(store: Store, number: int, backlog: Backlog, model: Model) -> int:
    """Returns how many reviews it scored."""
    this = blocks.c.number == number
    with store.read_one_moment() as connection:
        revision = connection.execute(select(blocks.c.revision).where(this)).scalar_one()
        unscored = _lacking(connection, number, scores, scores.c.model_id == backlog.model_id)
        unread = _lacking(connection, number, findings, findings.c.extractor == fingerprint())
        drugs = _drugs(connection, number) if unread else {}
    columns, score_rows = _score_rows(model, backlog.model_id, unscored)
    finding_rows = [(row.id, fingerprint(), _mentions(row, drugs.get(row.id, set()))) for row in unread]
    with store.write() as connection:
        lock_corpus(connection)
        # An edit or a promotion may have come between the read and the lock.
        unchanged = connection.execute(select(blocks.c.revision).where(this)).scalar_one() == revision
        if not unchanged or read_backlog(connection).model_id != backlog.model_id:
            return 0
        insert_rows(connection, scores, columns, score_rows)
        connection.execute(
            findings.delete().where(is_one_of(connection, findings.c.review_id, [row.id for row in unread]))
        )
        insert_rows(connection, findings, ("review_id", "extractor", "mentions"), finding_rows)
        revision = next_revision(connection) if unscored or unread else revision
        connection.execute(blocks.update().where(this).values(analysed_by=backlog.stamp, revision=revision))
        switch_aggregates_if_done(connection)
    for model_id in {backlog.model_id, backlog.aggregate_model_id or backlog.model_id}:
        pack_blocks(store, model_id, number)
    return len(score_rows)


def _lacking(connection: Connection, number: int, table: Any, current: Any) -> Sequence[Any]:
    """The block's texts without a current row in `table`."""
    # The range on both tables lets Postgres, whatever its statistics say, read only this block.
    done = exists().where(current, table.c.review_id == reviews.c.id, in_block(table.c.review_id, number))
    query = select(reviews.c.id, reviews.c.text, reviews.c.text_hash, reviews.c.condition)
    return connection.execute(query.where(in_block(reviews.c.id, number), reviews.c.text != "", ~done)).all()


def _drugs(connection: Connection, number: int) -> dict[int, set[str]]:
    """For each review, the names by which its writer may call the reviewed drug."""
    query = select(review_listings.c.review_id, listings.c.drug).select_from(links_with_listings)
    names: dict[int, set[str]] = {}
    for review_id, drug in connection.execute(query.where(in_block(review_listings.c.review_id, number))):
        names.setdefault(review_id, set()).update(names_of(drug) if drug else ())
    return names


def _mentions(row: Any, drug_names: set[str]) -> str:
    found = extract(row.text, row.condition, drug_names)
    return json.dumps([(m.start, m.end, m.concept) for m in found if m.status == "experienced"])


def _score_rows(model: Model, model_id: int, waiting: Sequence[Any]) -> tuple[list[str], _Rows]:
    columns = [f"{aspect}_{label}" for aspect in model.manifest.aspects for label in LABELS]
    scored = score_texts(model, [row.text for row in waiting])
    answers = iter(scored.probabilities.reshape(-1, len(columns)).tolist())
    seen = model.was_trained_on(np.array([row.text_hash or 0 for row in waiting], dtype=np.int64)).tolist()
    refused = [None] * len(columns)
    rows = [
        (model_id, row.id, trained_on, *(refused if error else next(answers)))
        for row, trained_on, error in zip(waiting, seen, scored.errors, strict=True)
    ]
    return ["model_id", "review_id", "trained_on", *columns], rows
