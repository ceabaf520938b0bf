"""Removing what would otherwise pile up over a year."""

import shutil
import time
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import select

from rxpulse_services.core.scratch import clear_abandoned
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.jobs import jobs
from rxpulse_services.reviews.upkeep import finish_upkeep

_ROUTINE_JOBS_KEPT = timedelta(days=30)
_CHECKPOINTS_KEPT = timedelta(days=7)


def tidy(store: Store) -> None:
    # Evaluations and the like hold results that somebody asked for, and stay.
    long_ago = now() - _ROUTINE_JOBS_KEPT
    old = (
        jobs.c.kind.in_(("scrape", "score-reviews")),
        jobs.c.created_at < long_ago,
        jobs.c.finished_at < long_ago,
    )
    with store.read() as connection:
        some = connection.scalar(select(jobs.c.id).where(*old).limit(1))
    if some:
        with store.write() as connection:
            connection.execute(jobs.delete().where(*old))
    tidy_data_folder(store)
    finish_upkeep(store)


def tidy_data_folder(store: Store) -> None:
    """Machines may have one each, and a tick runs on only one of them."""
    clear_abandoned(store.staged_models)
    clear_abandoned(store.scratch)
    for path in store.checkpoints.glob("*"):
        with suppress(FileNotFoundError):  # another ticker was quicker
            if time.time() - path.stat().st_mtime > _CHECKPOINTS_KEPT.total_seconds():
                shutil.rmtree(path) if path.is_dir() else path.unlink()
