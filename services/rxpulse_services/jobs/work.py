"""What each kind of job does. Every one may be run again after a crash."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any, assert_never

from pydantic_core import to_jsonable_python

from rxpulse_ml.progress import Progress
from rxpulse_services.db.store import Store
from rxpulse_services.jobs.files import input_name, job_file
from rxpulse_services.jobs.queue import Job


def perform(store: Store, job: Job, progress: Progress) -> dict[str, Any]:
    with ExitStack() as files:
        result: dict[str, Any] = to_jsonable_python(_result(store, job, progress, files))
    return result


def _result(store: Store, job: Job, progress: Progress, files: ExitStack) -> object:
    """Each job has a fresh process, which imports only what its kind needs."""
    params = dict(job.params)

    def upload() -> Path:
        return files.enter_context(job_file(store, input_name(job.id), "The upload is gone. Send it again."))

    match job.kind:
        case "scrape":
            from rxpulse_services.jobs.tracking import scrape_and_record

            scheduled = "scheduled" in params
            return scrape_and_record(
                store, params["drug"], progress, scheduled=scheduled, asked_at=job.created_at
            )
        case "import":
            from rxpulse_services.files.batches import ImportOptions
            from rxpulse_services.files.importing import import_file, preview_file

            options = ImportOptions(**params["file"])
            if params["dry_run"]:
                return preview_file(upload(), options, progress)
            return import_file(store, upload(), options, progress, params.get("name") or "upload")
        case "train":
            from rxpulse_services.training.requests import TrainingRequest
            from rxpulse_services.training.train import train

            return train(store, TrainingRequest(**params), progress)
        case "evaluate":
            from rxpulse_services.records.reader import ReadOptions
            from rxpulse_services.training.evaluation import evaluate_file, evaluate_stored
            from rxpulse_services.training.requests import EvaluationRequest

            if reading := params.pop("file", None):
                return evaluate_file(upload(), ReadOptions(**reading), EvaluationRequest(**params), progress)
            return evaluate_stored(store, EvaluationRequest(**params), progress)
        case "compare":
            from rxpulse_services.training.evaluation import compare_versions

            return compare_versions(store, **params)
        case "score-reviews":
            from rxpulse_services.jobs.catching_up import work_off

            return work_off(store, progress)
        case "score-file":
            from rxpulse_services.files.scoring import score_file
            from rxpulse_services.models.loading import LoadedModels
            from rxpulse_services.records.reader import ReadOptions

            model = LoadedModels(store).get(params["model"])
            return score_file(
                model,
                upload(),
                files.enter_context(store.files.writing(job.id)),
                ReadOptions(**params["file"]),
                progress,
                drug=params.get("drug"),
                sentiment_only=params.get("sentiment_only", False),
            )
        case _:
            assert_never(job.kind)
