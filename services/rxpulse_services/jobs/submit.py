"""Starting jobs for a caller: check the request now, do the work later."""

from typing import Any, BinaryIO

from sqlalchemy import func, select

from rxpulse_services.db.tables import jobs
from rxpulse_services.errors import BusyError
from rxpulse_services.files.importing import ImportOptions
from rxpulse_services.jobs.broker import announce
from rxpulse_services.jobs.files import save_upload
from rxpulse_services.jobs.queue import Job, Kind, add_job, new_job_id
from rxpulse_services.keys import ApiKey
from rxpulse_services.models.registry import PRODUCTION, model_names, version_of
from rxpulse_services.models.requests import EvaluationRequest, TrainingRequest
from rxpulse_services.reviews.sets import listings_of_set
from rxpulse_services.store import Store
from rxpulse_services.tracking import scrape_target

MAX_QUEUED_JOBS = 1000


def submit_scrape(store: Store, drug: str) -> Job:
    target = scrape_target(store, drug)
    return _submit(store, "scrape", {"drug": target}, singleton=f"scrape:{target}")


def submit_training(store: Store, request: TrainingRequest) -> Job:
    request.check()
    _check_sets(store, request.on)
    return _submit(store, "train", request.model_dump(mode="json"))


def submit_evaluation(store: Store, request: EvaluationRequest) -> Job:
    request.check()
    _check_sets(store, request.on, *request.test_on)
    return _submit(store, "evaluate", request.model_dump(mode="json"))


def submit_comparison(store: Store, first: str, second: str, on: str | None) -> Job:
    names = model_names(store)
    _check_sets(store, on)
    return _submit(
        store, "compare", {"first": version_of(first, names), "second": version_of(second, names), "on": on}
    )


def submit_import(store: Store, upload: BinaryIO, options: ImportOptions) -> Job:
    return _submit(store, "import", options.model_dump(mode="json"), upload)


def submit_file_scoring(
    store: Store, upload: BinaryIO, model: str | None, text_column: str | None, sender: ApiKey | None
) -> Job:
    params = {"model": version_of(model or PRODUCTION, model_names(store)), "text_column": text_column}
    return _submit(store, "score-file", params, upload, private_to=sender.id if sender else "keyless")


def _check_sets(store: Store, *names: str | None) -> None:
    for name in filter(None, names):
        listings_of_set(store, name)


def _submit(
    store: Store, kind: Kind, params: dict[str, Any], upload: BinaryIO | None = None, **marks: str
) -> Job:
    with store.read() as connection:
        waiting = select(func.count()).where(jobs.c.state == "queued", jobs.c.kind == kind)
        if connection.execute(waiting).scalar_one() >= MAX_QUEUED_JOBS:
            raise BusyError(
                f"{MAX_QUEUED_JOBS:,} such jobs are waiting. Check that a worker runs, then retry."
            )
    job_id = new_job_id()
    if upload:
        save_upload(store, job_id, upload)
    with store.write() as connection:
        job = add_job(connection, kind, params, job_id=job_id, **marks)
    # Only after the commit, or a quick worker would find no job.
    announce(store.settings, job.id)
    return job
