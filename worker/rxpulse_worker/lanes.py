"""One lane for each kind of job, so that hours of training never hold up a scrape or an upload."""

import logging
import subprocess
from collections.abc import Collection
from threading import Event, Thread

from rxpulse_services.core.logs import log_context
from rxpulse_services.db.store import Store
from rxpulse_services.jobs import leases
from rxpulse_services.jobs.housekeeping import tidy_data_folder
from rxpulse_services.jobs.queue import KINDS, Job, Kind
from rxpulse_worker import child

log = logging.getLogger(__name__)


class Lanes:
    def __init__(self, store: Store, kinds: Collection[Kind] = KINDS) -> None:
        self._store = store
        self._stopping = Event()
        self._wakers = {kind: Event() for kind in kinds}
        self._threads = [Thread(target=self._serve, args=(kind,), daemon=True) for kind in self._wakers]
        for thread in self._threads:
            thread.start()

    def wake(self, kind: Kind) -> None:
        """Have the lane work through its queue, now or when its present job ends."""
        if kind in self._wakers:
            self._wakers[kind].set()

    def stop(self) -> None:
        """Return running jobs to the queue."""
        self._stopping.set()
        for kind in self._wakers:
            self.wake(kind)
        for thread in self._threads:
            thread.join()

    def _serve(self, kind: Kind) -> None:
        while self._wakers[kind].wait():
            self._wakers[kind].clear()
            if self._stopping.is_set():
                return
            try:
                for job_id in leases.queued(self._store, kind):
                    if job := leases.claim(self._store, job_id):
                        self._supervise(job)
                        self.wake(kind)
                        break
            except Exception:
                # The job's lease runs out and brings it back; the lane must live on.
                log.exception("The %s lane was interrupted.", kind)

    def _supervise(self, job: Job) -> None:
        log_context.set({"job_id": job.id})
        log.info("Job %s (%s) started, attempt %d.", job.id, job.kind, job.attempt)
        orders, env = job.model_dump(mode="json"), child.within_cpu_quota()
        process = child.spawn("rxpulse_worker.job_process", self._store.settings, orders, env)
        try:
            while not _ends_within(process, min(1, self._store.settings.job_lease_seconds / 4)):
                if self._stopping.is_set() or not leases.heartbeat(self._store, job):
                    break
        finally:
            child.kill(process)
        # Neither changes a job that has ended.
        if self._stopping.is_set():
            leases.hand_back(self._store, job)
        else:
            leases.retry(self._store, job)
        tidy_data_folder(self._store)  # a killed job leaves its copy of the upload


def _ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True
