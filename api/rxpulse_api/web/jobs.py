"""Following and cancelling one job."""

from fastapi import APIRouter, Request, Response

from rxpulse_api.context import AppStore, CallerKey, PathName
from rxpulse_api.policy import READ
from rxpulse_api.web.challenges import challenge_in
from rxpulse_api.web.notices import Notice
from rxpulse_api.web.rendering import page, see
from rxpulse_services.core.errors import ConflictError
from rxpulse_services.jobs import queue

router = APIRouter(prefix="/jobs")


@router.get("/{job_id}")
def job(request: Request, store: AppStore, key: CallerKey, job_id: PathName) -> Response:
    found = queue.get_job(store, job_id, key)
    return page(request, "job", job=found, challenge=challenge_in(store, found))


@router.post("/{job_id}/cancel")
@READ
def cancel(store: AppStore, key: CallerKey, job_id: PathName) -> Response:
    try:
        return follow(queue.cancel_job(store, job_id, key))
    except ConflictError:
        return see(f"/jobs/{job_id}", Notice(text="The job had just ended, so nothing was cancelled."))


def follow(job: queue.Job) -> Response:
    return see(f"/jobs/{job.id}")
