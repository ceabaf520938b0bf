"""Keeping every stored review scored by the production model."""

from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, exists, select

from rxpulse_ml.labels import LABELS
from rxpulse_ml.model import Model
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.db.bulk import insert_rows, refresh_statistics
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.tables import aliases, corpus, models, reviews, scores
from rxpulse_services.models.classify import score_texts
from rxpulse_services.models.loading import load_version
from rxpulse_services.models.registry import PRODUCTION
from rxpulse_services.store import Store

_BATCH = 4000


def scoring_is_due(store: Store) -> bool:
    with store.read() as connection:
        return not _finished(_state(connection))


def score_reviews(store: Store, progress: Progress = silent) -> dict[str, Any]:
    """Score what is waiting, then let aggregates use this version. Safe to run twice at once."""
    model, written = None, 0
    while True:
        with store.read() as connection:
            state = _state(connection)
            through = min(state.scored_through + _BATCH, state.last_review_id)
            waiting = connection.execute(_waiting(state, through)).all()
        if _finished(state):
            break
        progress(through / max(state.last_review_id, 1), "scoring reviews")
        if model is None or model.version != state.version:
            model = load_version(store, state.version)
        columns, rows = _score_rows(model, state.id, waiting)
        with store.write() as connection:
            lock_corpus(connection)
            current = _state(connection)
            # Another scorer, an edited text or a promotion came between the read and the lock.
            if any(getattr(current, f) != getattr(state, f) for f in ("id", "scored_through", "text_edits")):
                continue
            insert_rows(connection, scores, columns, rows)
            connection.execute(models.update().where(models.c.id == state.id).values(scored_through=through))
            if through == state.last_review_id and current.aggregate_model_id != state.id:
                _switch_aggregates(connection, state.id, current.aggregate_model_id)
        written += len(rows)
    if written > _BATCH:
        with store.write() as connection:
            refresh_statistics(connection, scores)
    return {"model": state.version, "scored": written}


def _state(connection: Connection) -> Row[Any]:
    return connection.execute(
        select(models.c.id, models.c.version, models.c.scored_through)
        .add_columns(corpus.c.last_review_id, corpus.c.text_edits, corpus.c.aggregate_model_id)
        .select_from(aliases.join(models).join(corpus, aliases.c.name == PRODUCTION))
    ).one()


def _finished(state: Row[Any]) -> bool:
    switched = state.aggregate_model_id == state.id or not state.last_review_id
    return bool(switched and state.scored_through == state.last_review_id)


def _waiting(state: Row[Any], through: int) -> Any:
    # The range on both tables lets Postgres, whatever its statistics say, read only this batch.
    span = state.scored_through + 1, through
    scored = exists().where(
        scores.c.model_id == state.id, scores.c.review_id == reviews.c.id, scores.c.review_id.between(*span)
    )
    wanted = select(reviews.c.id, reviews.c.text, reviews.c.text_hash)
    return wanted.where(reviews.c.id.between(*span), reviews.c.text != "", ~scored)


def _score_rows(model: Model, model_id: int, waiting: Any) -> tuple[list[str], list[tuple[Any, ...]]]:
    columns = [f"{aspect}_{label}" for aspect in model.manifest.aspects for label in LABELS]
    ids, texts, hashes = zip(*waiting, strict=True) if waiting else ((), (), ())
    scored = score_texts(model, texts)
    answers = iter(scored.probabilities.reshape(-1, len(columns)).tolist())
    seen = model.was_trained_on(np.array([hashed or 0 for hashed in hashes], dtype=np.int64)).tolist()
    refused = [None] * len(columns)
    rows = [
        (model_id, review_id, trained_on, *(refused if error else next(answers)))
        for review_id, trained_on, error in zip(ids, seen, scored.errors, strict=True)
    ]
    return ["model_id", "review_id", "trained_on", *columns], rows


def _switch_aggregates(connection: Connection, new: int, old: int | None) -> None:
    """The outgoing version keeps its scores, which makes moving back instant. Older ones lose theirs."""
    connection.execute(corpus.update().values(aggregate_model_id=new))
    older = connection.scalars(select(models.c.id).where(models.c.id.not_in([new, old or new]))).all()
    connection.execute(scores.delete().where(scores.c.model_id.in_(older)))
    connection.execute(models.update().where(models.c.id.in_(older)).values(scored_through=0))
