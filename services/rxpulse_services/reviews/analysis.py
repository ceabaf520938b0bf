"""Keeping every stored review scored by the production model and read by every reader."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from rxpulse_ml.labels import LABELS
from rxpulse_ml.model import Model
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.core.errors import ConflictError
from rxpulse_services.db.blocks import BLOCK_SIZE, in_block, next_revision
from rxpulse_services.db.bulk import insert_rows, is_one_of, refresh_statistics
from rxpulse_services.db.changes import note_changes
from rxpulse_services.db.claims import claim
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.analysis import findings, scores
from rxpulse_services.db.tables.reviews import blocks, reviews
from rxpulse_services.facts.packing import pack_blocks
from rxpulse_services.models.classify import score_texts
from rxpulse_services.models.registry import load_version
from rxpulse_services.readers.base import Context, Finding
from rxpulse_services.readers.catalog import READERS
from rxpulse_services.readers.stored import current_rows, read_contexts, save_findings
from rxpulse_services.readers.versions import ReaderVersion, label_of, register_readers
from rxpulse_services.reviews.asking import forget_asked, read_asked, reviews_under
from rxpulse_services.reviews.backlog import Backlog, read_backlog, switch_aggregates_if_done
from rxpulse_services.reviews.sharing import helpers_for, shared

_Rows = list[tuple[Any, ...]]


def analyse_reviews(store: Store, progress: Progress = silent) -> dict[str, Any]:
    """Work until nothing waits, then let aggregates use these versions. Several may share the work."""
    with store.read() as connection:
        helpers = helpers_for(store.settings, len(read_backlog(connection).blocks))
    scored = shared(_work_off(store, progress), _work_off, store.settings, helpers)
    with store.read() as connection:
        backlog = read_backlog(connection)
    pack_blocks(store, backlog.model_id)
    if scored > BLOCK_SIZE:
        with store.write() as connection:
            refresh_statistics(connection, scores, findings)
    return {"model": backlog.version, "reader": label_of(), "scored": scored}


def analyse_first(
    store: Store, ids: Iterable[int], progress: Progress = silent, *, with_findings: bool = True
) -> None:
    """Read these reviews now, ahead of the rest of their blocks."""
    sum(_read_ahead(store, ids, _loader(store), progress, with_findings=with_findings))


def _loader(store: Store) -> Callable[[str], Model]:
    return lru_cache(maxsize=1)(partial(load_version, store))


def _backlog_to_work_on(store: Store) -> Backlog:
    with store.read() as connection:
        backlog = read_backlog(connection)
    if backlog.readers.superseded:
        raise ConflictError("A newer RxPulse reads this store's reviews. Upgrade this install.")
    if not backlog.due or len(backlog.readers.installed) == len(READERS):
        return backlog
    with store.write() as connection:
        lock_corpus(connection)
        register_readers(connection)
    return _backlog_to_work_on(store)


def _work_off(store: Store, progress: Progress = silent) -> Iterator[int]:
    """Yields how many reviews it scored in each block."""
    load, most = _loader(store), 0
    while (backlog := _backlog_to_work_on(store)).due:
        most = max(most, len(backlog.blocks), 1)
        progress(1 - len(backlog.blocks) / most, "reading reviews")
        with store.read() as connection:
            asked = read_asked(connection)
        # A claim only spares work done twice.
        if asked and (held := claim(store, "asked")):
            with held:
                yield from _read_ahead(store, reviews_under(store, asked), load, silent, with_findings=True)
                forget_asked(store, asked)
        for number in backlog.blocks:
            if held := claim(store, number):
                with held:
                    scored = _analyse_block(store, number, backlog, load)
                yield scored or 0
                break
        else:
            with store.write() as connection:
                lock_corpus(connection)
                switch_aggregates_if_done(connection, read_backlog(connection))
            time.sleep(0.2 if backlog.blocks else 0)  # others hold what is left


def _read_ahead(
    store: Store, ids: Iterable[int], load: Callable[[str], Model], progress: Progress, *, with_findings: bool
) -> Iterator[int]:
    backlog, by_block = _backlog_to_work_on(store), defaultdict[int, list[int]](list)
    for id_ in ids:
        by_block[id_ // BLOCK_SIZE].append(id_)
    for done, (number, own) in enumerate(sorted(by_block.items())):
        progress(done / len(by_block), "reading reviews")
        while number in backlog.blocks:
            if (scored := _analyse_block(store, number, backlog, load, own, with_findings)) is not None:
                yield scored
                break
            backlog = _backlog_to_work_on(store)


def _analyse_block(
    store: Store,
    number: int,
    backlog: Backlog,
    load: Callable[[str], Model],
    only: list[int] | None = None,
    with_findings: bool = True,
) -> int | None:
    """All of it, or `only` some reviews. Returns how many it scored, or None if a change made it void."""
    this = blocks.c.number == number
    with store.read_one_moment() as connection:
        among = partial(is_one_of, connection, values=only) if only else partial(in_block, number=number)
        revision = connection.execute(select(blocks.c.revision).where(this)).scalar_one()
        contexts = read_contexts(connection, among)
        done = select(scores.c.review_id).where(scores.c.model_id == backlog.model_id)
        unscored = contexts.keys() - set(connection.scalars(done.where(among(scores.c.review_id))))
        unread = {
            version: contexts.keys() - current_rows(connection, version, among, contexts).keys()
            for version in (backlog.readers.installed if with_findings else ())
        }
        lacking = _texts(connection, unscored.union(*unread.values()))
    if only and not lacking:
        return 0
    # A network releases the interpreter, so one core scores while another reads.
    with ThreadPoolExecutor(1) as pool:
        waiting = [row for row in lacking if row.id in unscored]
        model = load(backlog.version) if waiting else None
        scoring = model and pool.submit(_score_rows, model, backlog.model_id, waiting)
        found = {
            version: _read(version, [row for row in lacking if row.id in ids], contexts)
            for version, ids in unread.items()
            if ids
        }
        columns, score_rows = scoring.result() if scoring else ([], [])
    with store.write() as connection:
        lock_corpus(connection)
        # An edit, a promotion or a newer install may have come between the read and the lock.
        unchanged = connection.execute(select(blocks.c.revision).where(this)).scalar_one() == revision
        latest = read_backlog(connection)
        if not unchanged or latest.stamp != backlog.stamp or latest.readers.superseded:
            return None
        insert_rows(connection, scores, columns, score_rows)
        for version, by_review in found.items():
            save_findings(connection, version, by_review, contexts)
        if found or latest.aggregate_model_id in (None, backlog.model_id):  # else no answer shows these yet
            note_changes(connection, [row.id for row in lacking])
        if lacking:
            connection.execute(blocks.update().where(this).values(revision=next_revision(connection)))
        if not only:
            connection.execute(blocks.update().where(this).values(analysed_by=backlog.stamp))
            latest = replace(latest, blocks=[other for other in latest.blocks if other != number])
        switched = switch_aggregates_if_done(connection, latest)
    pack_blocks(store, latest.model_id, latest.readers.installed, [number])
    if not switched:
        pack_blocks(store, latest.aggregate_model_id or latest.model_id, only=[number])
    return len(score_rows)


def _texts(connection: Connection, ids: set[int]) -> Sequence[Any]:
    query = select(reviews.c.id, reviews.c.text, reviews.c.text_hash).order_by(reviews.c.id)
    return connection.execute(query.where(is_one_of(connection, reviews.c.id, ids))).all()


def _read(
    version: ReaderVersion, rows: Sequence[Any], contexts: Mapping[int, Context]
) -> dict[int, list[Finding]]:
    reader = next(reader for reader in READERS if reader.name == version.name)
    found = reader.read([row.text for row in rows], [contexts[row.id] for row in rows])
    return {row.id: listed for row, listed in zip(rows, found, strict=True)}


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
