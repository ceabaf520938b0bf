"""The Celery worker and beat. Messages carry job ids; the jobs table holds everything else."""

import socket
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from celery import signals

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.settings import Settings
from rxpulse_services.db.store import Store
from rxpulse_services.jobs import leases
from rxpulse_services.jobs.broker import RUN_JOB_TASK, announce, celery_app, workers_answering
from rxpulse_services.jobs.pulse import is_ticking, note_alive
from rxpulse_services.jobs.queue import KINDS, Kind, get_job
from rxpulse_services.jobs.tick import tick
from rxpulse_worker.lanes import Lanes

TICK_TASK = "rxpulse.tick"


def run_worker(store: Store, kinds: Collection[Kind] = KINDS) -> int:
    """Serve until a signal. Returns the exit code."""
    app, lanes = _app(store.settings), Lanes(store, kinds)

    def run_job(job_id: str) -> None:
        with suppress(NotFoundError):
            lanes.wake(get_job(store, job_id).kind)

    def run_tick() -> None:
        tick(store)
        # Sending again what is still queued makes up for any message that Redis lost.
        for kind in KINDS:
            for job_id in leases.queued(store, kind)[:1]:
                announce(store.settings, job_id)

    app.task(run_job, name=RUN_JOB_TASK)
    app.task(run_tick, name=TICK_TASK)
    # Tasks only wake lanes, and jobs have processes of their own, so one thread is enough.
    worker = app.Worker(
        hostname=_node_name(), pool="solo", quiet=True, without_mingle=True, without_gossip=True
    )
    try:
        worker.start()
    finally:
        lanes.stop()
    return int(worker.exitcode or 0)


def run_beat(store: Store) -> None:
    settings = store.settings
    app = _app(settings)
    every = {"schedule": settings.tick_seconds, "options": {"expires": 10 + settings.tick_seconds}}
    app.conf.beat_schedule = {"tick": {"task": TICK_TASK, **every}}
    signals.after_task_publish.connect(lambda **_: note_alive(store, _beat_name()), weak=False)
    # The database knows when each drug is due, so beat needs no state of its own.
    app.Beat(scheduler="celery.beat:Scheduler", quiet=True).run()


def worker_answers(settings: Settings) -> bool:
    return bool(workers_answering(_app(settings).conf.broker_url, [_node_name()]))


def beat_is_ticking(settings: Settings) -> bool:
    return is_ticking(Store(settings), _beat_name())


def _app(settings: Settings) -> Any:
    if settings.broker_url is None:
        raise InvalidInputError(
            "Set RXPULSE_BROKER_URL to use Celery. Without it, `rxpulse serve` runs jobs itself."
        )
    app = celery_app(settings.broker_url)
    app.conf.update(broker_connection_max_retries=None, broker_connection_retry_on_startup=True)
    app.set_default()
    # A receiver, even an idle one, keeps Celery from replacing our log format.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    return app


def _node_name() -> str:
    return f"rxpulse@{socket.gethostname()}"


def _beat_name() -> str:
    return f"beat@{socket.gethostname()}"
