"""The periodic round that keeps everything moving. Any number of tickers may run at once."""

import logging
from datetime import timedelta

from sqlalchemy import select

from rxpulse_services.core.errors import StorageError
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.base import now
from rxpulse_services.db.tables.jobs import jobs
from rxpulse_services.jobs.catching_up import is_behind
from rxpulse_services.jobs.files import expire_files
from rxpulse_services.jobs.housekeeping import tidy
from rxpulse_services.jobs.leases import recover_expired
from rxpulse_services.jobs.pulse import note_alive
from rxpulse_services.jobs.queue import UNFINISHED, add_job
from rxpulse_services.jobs.retraining import queue_due_retraining
from rxpulse_services.jobs.tracking import queue_due_scrapes
from rxpulse_services.reviews.backlog import read_backlog
from rxpulse_services.webhooks.delivering import start_deliveries
from rxpulse_services.webhooks.log import expire_deliveries

_PAUSE_AFTER_FAILED_SCORING = timedelta(minutes=1)

log = logging.getLogger(__name__)


def tick(store: Store) -> None:
    recover_expired(store)
    expire_deliveries(store)
    start_deliveries(store)
    queue_due_scrapes(store)
    queue_scoring(store)
    queue_due_retraining(store)
    try:
        expire_files(store)
        tidy(store)
    except StorageError as error:  # which must not stop the jobs that need no file
        log.warning("%s", error)
    note_alive(store)


def queue_scoring(store: Store) -> None:
    """Add the job that reads new reviews, follows a promotion and checks for alerts, if it has work."""
    just_failed = jobs.c.state.in_(("failed", "cancelled")) & (
        jobs.c.finished_at > now() - _PAUSE_AFTER_FAILED_SCORING
    )
    with store.read() as connection:
        if not is_behind(connection):
            return
        backlog = read_backlog(connection)
        query = select(jobs.c.singleton, jobs.c.state).where(jobs.c.kind == "score-reviews")
        present = dict(connection.execute(query.where(UNFINISHED | just_failed)).all())
    # A worker runs one job of a kind at a time, so further ones let other workers share a long backlog.
    # Their number doubles for as long as workers take them.
    running = sum(state == "running" for state in present.values())
    hands = 1 if store.settings.embedded else min(len(backlog.blocks) // 2, 2 * running) or 1
    for singleton in sorted({f"score-reviews:{hand}" for hand in range(hands)} - present.keys()):
        if None not in present:  # an ended job has no singleton
            with store.write() as connection:
                add_job(connection, "score-reviews", {}, singleton=singleton)
