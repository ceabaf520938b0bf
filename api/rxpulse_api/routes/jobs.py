"""Following and cancelling jobs."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse

from rxpulse_api.context import AppStore, CallerKey, PathName
from rxpulse_api.policy import READ
from rxpulse_ml.evaluation.results import Evaluation
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.core.paging import Page, Paging
from rxpulse_services.jobs import queue
from rxpulse_services.jobs.files import scored_file
from rxpulse_services.tables.writing import MEDIA_TYPES

router = APIRouter(prefix="/jobs", tags=["jobs"])

_SCORED_TYPES = {f".{name}": kind for name, kind in MEDIA_TYPES.items()} | {".json": "application/json"}


class JobQuery(Paging):
    state: queue.State | None = None


def accepted(job: queue.Job, response: Response) -> queue.Job:
    """The answer of a route that has started a job."""
    response.headers["Location"] = f"/v1/jobs/{job.id}"
    return job


def _until_sent() -> Iterator[ExitStack]:
    """FastAPI leaves this once the answer has gone out, or the caller has hung up."""
    with ExitStack() as stack:
        yield stack


@router.get("")
def list_jobs(store: AppStore, key: CallerKey, query: Annotated[JobQuery, Query()]) -> Page[queue.ListedJob]:
    return queue.list_jobs(store, query.state, query.limit, query.cursor, key)


@router.get("/{job_id}")
def get_job(store: AppStore, key: CallerKey, job_id: PathName) -> queue.Job:
    return queue.get_job(store, job_id, key)


@router.get("/{job_id}/result", responses={200: {"content": {kind: {} for kind in _SCORED_TYPES.values()}}})
def job_result(
    store: AppStore, key: CallerKey, job_id: PathName, held: Annotated[ExitStack, Depends(_until_sent)]
) -> Response:
    """For a file-scoring job the scored file, in its own format and under its own name; else a summary."""
    job = queue.succeeded_job(store, job_id, key)
    if job.kind != "score-file":
        return JSONResponse(job.result)
    path, name = held.enter_context(scored_file(store, job))
    kind = _SCORED_TYPES[(job.result or {}).get("ending", ".csv")]
    # As a header the type gets no "charset=utf-8": the file keeps its own encoding.
    return FileResponse(path, headers={"Content-Type": kind}, filename=name)


@router.get("/{job_id}/report", response_class=HTMLResponse)
def job_report(store: AppStore, key: CallerKey, job_id: PathName) -> Response:
    """An evaluation's result as one self-contained page with plots."""
    from rxpulse_ml.evaluation.report import CONTENT_POLICY, render_report  # loads matplotlib

    job = queue.succeeded_job(store, job_id, key)
    if job.kind != "evaluate":
        raise NotFoundError("Only an evaluation has a report.")
    page = render_report(Evaluation.model_validate(job.result))
    return HTMLResponse(page, headers={"Content-Security-Policy": CONTENT_POLICY})


@router.post("/{job_id}/cancel")
@READ
def cancel_job(store: AppStore, key: CallerKey, job_id: PathName) -> queue.Job:
    """A read key may cancel only the jobs that it started."""
    return queue.cancel_job(store, job_id, key)
