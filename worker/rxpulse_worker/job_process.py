"""The process in which one job runs. Its memory goes back when it ends, and cancelling it is a kill."""

import logging
import os
import sys
import time

from sqlalchemy.exc import OperationalError

from rxpulse_ml.errors import RxPulseError
from rxpulse_services.core.errors import StorageError
from rxpulse_services.core.logs import configure_logging, describe, log_context
from rxpulse_services.core.memory import collect_rarely
from rxpulse_services.db.store import Store
from rxpulse_services.jobs import leases
from rxpulse_services.jobs.queue import Job
from rxpulse_services.jobs.work import perform
from rxpulse_worker.child import read_orders
from rxpulse_worker.processes import kill_family, lower_priority

_REPORT_SECONDS = 0.5

log = logging.getLogger("rxpulse_worker.job")


def main() -> None:
    settings, payload = read_orders(when_parent_is_gone=lambda: kill_family(os.getpid()))
    configure_logging()
    collect_rarely()
    lower_priority()  # requests come first
    store, job = Store(settings), Job(**payload)
    log_context.set({"job_id": job.id})
    reported = 0.0

    def progress(done: float, step: str) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            leases.report(store, job, done, step)
            reported = time.monotonic()

    try:
        leases.succeed(store, job, perform(store, job, progress))
        log.info("Job %s (%s) succeeded.", job.id, job.kind)
    except StorageError as error:
        log.error("Job %s (%s) was interrupted. %s", job.id, job.kind, error)
        if job.attempt < leases.MAX_ATTEMPTS:
            time.sleep(settings.job_lease_seconds)  # or a short outage would use up every attempt
            sys.exit(1)
        leases.fail(store, job, str(error))
    except OperationalError as error:
        log.error("Job %s (%s) was interrupted. %s", job.id, job.kind, describe(error))
        sys.exit(1)  # counts as a crash, so the job is tried again
    except Exception as error:
        # The reason goes to the job and not the log, because it may quote a cell of the user's file.
        log.error("Job %s (%s) failed.", job.id, job.kind, exc_info=not isinstance(error, RxPulseError))
        leases.fail(store, job, describe(error))


if __name__ == "__main__":
    main()
