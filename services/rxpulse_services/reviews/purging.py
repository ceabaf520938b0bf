"""Removing erased words from all that may have copied them: job results, job files and free space."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.text.repair import MAX_TEXT_LENGTH, clean_text
from rxpulse_services.db.bulk import is_one_of
from rxpulse_services.db.compacting import compact
from rxpulse_services.db.locks import lock_corpus
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.jobs import jobs
from rxpulse_services.db.tables.reviews import corpus, erased_texts, erasures
from rxpulse_services.reviews.fingerprints import form_of, openings_of
from rxpulse_services.tables.opening import open_table, sheets_of

ERASED = "[erased]"
# Elsewhere a short text may be a label, a drug's name or a frequent word as well.
_QUOTING_KEYS = ("text", "samples")
_LONGER_THAN_A_LABEL = 25


def purge(store: Store, *, at_once: bool = False) -> None:
    """Does nothing unless an erasure waits for it, so it is safe to call at any time.

    The files of unfinished jobs are left to a later call. Unless `at_once`, so is everything else.
    """
    _purge_copies(store, at_once)
    compact(store)


def _purge_copies(store: Store, at_once: bool) -> None:
    with store.read() as connection:
        due = connection.scalars(select(erasures.c.review_id).where(~erasures.c.purged)).all()
        if not due:
            return
        theirs = is_one_of(connection, erased_texts.c.review_id, due)
        hashes = set(connection.scalars(select(erased_texts.c.hash).where(theirs)))
    # Asked twice, since a job may end or be added while the files are listed.
    running = _unfinished_jobs(store)
    files = set(store.files.ages())
    running |= _unfinished_jobs(store)
    in_use = {name for name in files if any(job_id in name for job_id in running)}
    if in_use and not at_once:
        return
    for name in files - in_use if hashes else ():
        with suppress(FileNotFoundError), store.files.reading(name) as path:
            if _holds(path, hashes):
                store.files.delete(name)
    with store.write() as connection:
        lock_corpus(connection)
        quoting = jobs.c.kind.not_in(("scrape", "score-reviews")), jobs.c.result.is_not(None)
        for job_id in connection.scalars(select(jobs.c.id).where(*quoting)).all():
            result = connection.scalar(select(jobs.c.result).where(jobs.c.id == job_id))
            if (cleaned := without_erased(connection, result)) != result:
                connection.execute(jobs.update().where(jobs.c.id == job_id).values(result=cleaned))
        connection.execute(corpus.update().values(uncompacted=corpus.c.uncompacted + 1))
        if not in_use:
            done = is_one_of(connection, erasures.c.review_id, due)
            connection.execute(erasures.update().where(done).values(purged=True))


def without_erased(connection: Connection, result: Any) -> Any:
    """A JSON value, with a mark in place of each string that quotes an erased review."""
    if not connection.scalar(select(erasures.c.review_id).limit(1)):
        return result
    quotes = {text: _hashes(text) for text in _quotes(result)}
    wanted = is_one_of(connection, erased_texts.c.hash, set(chain(*quotes.values())))
    known = set(connection.scalars(select(erased_texts.c.hash).where(wanted)))
    return _marked(result, {text for text, hashes in quotes.items() if hashes & known}) if known else result


def _unfinished_jobs(store: Store) -> set[str]:
    with store.read() as connection:
        return set(connection.scalars(select(jobs.c.id).where(jobs.c.finished_at.is_(None))))


def _quotes(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _quotes(item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from _quotes(item, key)
    elif isinstance(value, str) and _may_quote(value, key):
        yield value


def _marked(value: Any, erased: set[str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {inner: _marked(item, erased, inner) for inner, item in value.items()}
    if isinstance(value, list):
        return [_marked(item, erased, key) for item in value]
    return ERASED if isinstance(value, str) and value in erased and _may_quote(value, key) else value


def _may_quote(text: str, key: str) -> bool:
    return key in _QUOTING_KEYS or len(text) > _LONGER_THAN_A_LABEL


def _hashes(cell: str) -> set[int]:
    """Of the cell as it stands, too: a text may have been erased before it could be repaired."""
    raw = cell[: 2 * MAX_TEXT_LENGTH].strip().removeprefix("Comment:")
    texts = {raw, clean_text(raw)}
    return {form_of(text).hash or 0 for text in texts}.union(*map(openings_of, texts))


def _holds(path: Path, hashes: set[int]) -> bool:
    """A file that cannot be read as a table cannot be shown to be free of the text."""
    try:
        return any(not hashes.isdisjoint(_hashes(cell)) for cell in _cells(path) if not cell.isdigit())
    except (InvalidInputError, OSError):
        return True


def _cells(path: Path) -> Iterable[str]:
    sheets: list[str | None] = [*sheets_of(path)]
    for sheet in sheets or [None]:
        table = open_table(path, lambda rows: 0 if rows else None, sheet)
        yield from table.header
        for row in table:
            yield from filter(None, row.cells)
