"""Starting jobs for a caller: check the request now, do the work later."""

import json
import logging
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, BinaryIO

from sqlalchemy import Connection, func, select

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.plans import EvaluationPlan
from rxpulse_services.core.errors import BusyError
from rxpulse_services.db.bulk import upsert
from rxpulse_services.db.store import Store
from rxpulse_services.db.tables.jobs import idempotency_keys, jobs
from rxpulse_services.files.batches import ImportOptions
from rxpulse_services.jobs.broker import announce
from rxpulse_services.jobs.files import input_name, save_upload
from rxpulse_services.jobs.queue import Job, Kind, add_job, new_job_id
from rxpulse_services.jobs.tracking import scrape_singleton, scrape_target
from rxpulse_services.models.registry import PRODUCTION, model_names, version_of
from rxpulse_services.records.reader import ReadOptions
from rxpulse_services.reviews.sets import listings_of_set
from rxpulse_services.tables.names import upload_name
from rxpulse_services.training.requests import EvaluationRequest, TrainingRequest

MAX_QUEUED_JOBS = 1000
KEYLESS = "keyless"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Submitter:
    """Starts jobs for one caller. With an idempotency key, a repeated request gets the first one's job."""

    store: Store
    caller: str = KEYLESS  # the id of an API key
    idempotency_key: str | None = None

    def scrape(self, drug: str) -> Job:
        target = scrape_target(self.store, drug)
        return self._submit("scrape", {"drug": target}, singleton=scrape_singleton(target))

    def train(self, request: TrainingRequest) -> Job:
        request.check()
        self._check_sets(request.on)
        return self._submit("train", request.model_dump(mode="json"))

    def evaluate(self, request: EvaluationRequest) -> Job:
        request.check()
        self._check_sets(request.on, *request.test_on)
        return self._submit("evaluate", request.model_dump(mode="json"))

    def evaluate_file(self, upload: BinaryIO, plan: EvaluationPlan, options: ReadOptions) -> Job:
        plan.check()
        params = {**plan.model_dump(mode="json"), "file": options.model_dump(mode="json")}
        return self._submit("evaluate", params, upload, private_to=self.caller)

    def compare(self, first: str, second: str, on: str | None = None) -> Job:
        self._check_sets(on)
        self._check_models(first, second)
        return self._submit("compare", {"first": first, "second": second, "on": on})

    def import_file(
        self, upload: BinaryIO, options: ImportOptions, *, dry_run: bool = False, name: str | None = None
    ) -> Job:
        params = {"file": options.model_dump(mode="json"), "dry_run": dry_run, "name": upload_name(name)}
        return self._submit("import", params, upload)

    def score_file(
        self,
        upload: BinaryIO,
        options: ReadOptions,
        model: str | None = None,
        name: str | None = None,
        *,
        drug: str | None = None,
        sentiment_only: bool = False,
    ) -> Job:
        self._check_models(model := model or PRODUCTION)
        params = {"file": options.model_dump(mode="json"), "model": model, "name": upload_name(name)}
        reading = {"drug": drug, "sentiment_only": sentiment_only}
        return self._submit("score-file", {**params, **reading}, upload, private_to=self.caller)

    def _check_sets(self, *names: str | None) -> None:
        for name in filter(None, names):
            listings_of_set(self.store, name)

    def _check_models(self, *names: str) -> None:
        known = model_names(self.store)
        for name in names:
            version_of(name, known)

    def _submit(
        self, kind: Kind, params: dict[str, Any], upload: BinaryIO | None = None, **marks: str
    ) -> Job:
        job_id, job = new_job_id(), None
        key = None if self.idempotency_key is None else f"{self.caller}:{self.idempotency_key}"
        try:
            content = save_upload(self.store, job_id, upload, hashed=bool(key)) if upload else None
            request = [kind, params, content]
            with self.store.write() as connection:
                job = _earlier_job(connection, key, request) if key else None
                if job is None:
                    _check_room(connection, kind)
                    job = add_job(connection, kind, params, job_id=job_id, **marks)
                    if key:
                        claimed = idempotency_keys.update().where(idempotency_keys.c.key == key)
                        connection.execute(claimed.values(job_id=job.id))
        finally:
            if upload and (job is None or job.id != job_id):
                self.store.files.delete(input_name(job_id))
        log.info("Job %s (%s) is queued.", job.id, kind, extra={"job_id": job.id})
        # Only after the commit, or a quick worker would find no job.
        announce(self.store.settings, job.id)
        return job


def _earlier_job(connection: Connection, key: str, request: object) -> Job | None:
    request_hash = sha256(json.dumps(request).encode()).hexdigest()
    # Of two requests at once, the second waits here until the first has committed its job.
    row = {"key": key, "request_hash": request_hash}
    connection.execute(upsert(connection, idempotency_keys).values(row).on_conflict_do_nothing())
    earlier = connection.execute(select(idempotency_keys).where(idempotency_keys.c.key == key)).one()
    if earlier.request_hash != request_hash:
        raise InvalidInputError("This Idempotency-Key was used for another request. Send a new one.")
    job = connection.execute(select(jobs).where(jobs.c.id == earlier.job_id)).mappings().first()
    return Job(**job) if job else None


def _check_room(connection: Connection, kind: Kind) -> None:
    waiting = select(func.count()).where(jobs.c.state == "queued", jobs.c.kind == kind)
    if connection.execute(waiting).scalar_one() >= MAX_QUEUED_JOBS:
        raise BusyError(f"{MAX_QUEUED_JOBS:,} such jobs are waiting. Check that a worker runs, then retry.")
