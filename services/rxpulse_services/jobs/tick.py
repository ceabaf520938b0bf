"""The periodic round that keeps everything moving. Any number of tickers may run at once."""

import time
from datetime import timedelta
from pathlib import Path

from sqlalchemy import select

from rxpulse_services.db.tables import jobs, now
from rxpulse_services.jobs.files import expire_files
from rxpulse_services.jobs.leases import recover_expired
from rxpulse_services.jobs.queue import UNFINISHED, add_job
from rxpulse_services.models.retraining import queue_due_retraining
from rxpulse_services.models.scoring import scoring_is_due
from rxpulse_services.settings import Settings
from rxpulse_services.store import Store
from rxpulse_services.tracking import queue_due_scrapes

_LAST_TICK = "last-tick"
_PAUSE_AFTER_FAILED_SCORING = timedelta(minutes=1)


def tick(store: Store) -> None:
    recover_expired(store)
    queue_due_scrapes(store)
    queue_scoring(store)
    queue_due_retraining(store)
    expire_files(store)
    (store.settings.data_dir / _LAST_TICK).touch()


def is_ticking(settings: Settings, pulse: Path | None = None) -> bool:
    """Whether a tick ran, or else touched `pulse`, a moment ago."""
    pulse = pulse or settings.data_dir / _LAST_TICK
    return pulse.exists() and time.time() - pulse.stat().st_mtime < 10 + 3 * settings.tick_seconds


def queue_scoring(store: Store) -> None:
    """Add the job that scores new reviews or follows a promotion, if there is anything for it to do."""
    if not scoring_is_due(store):
        return
    just_failed = jobs.c.state.in_(("failed", "cancelled")) & (
        jobs.c.finished_at > now() - _PAUSE_AFTER_FAILED_SCORING
    )
    with store.read() as connection:
        if connection.scalar(
            select(jobs.c.id).where(jobs.c.kind == "score-reviews", UNFINISHED | just_failed)
        ):
            return
    with store.write() as connection:
        add_job(connection, "score-reviews", {}, singleton="score-reviews")
