"""What each kind of job does. Every one may be run again after a crash."""

from typing import Any, assert_never

from rxpulse_ml.progress import Progress
from rxpulse_services.jobs.files import input_file, result_file
from rxpulse_services.jobs.queue import Job
from rxpulse_services.store import Store


def perform(store: Store, job: Job, progress: Progress) -> dict[str, Any]:
    """Each job has a fresh process, which imports only what its kind needs."""
    match job.kind:
        case "scrape":
            from rxpulse_services.tracking import scrape_and_record

            return scrape_and_record(store, job.params["drug"], progress).model_dump(mode="json")
        case "import":
            from rxpulse_services.files.importing import ImportOptions, import_file

            options = ImportOptions(**job.params)
            return import_file(store, input_file(store, job.id), options, progress).model_dump(mode="json")
        case "train":
            from rxpulse_services.models.requests import TrainingRequest
            from rxpulse_services.models.training import train

            return train(store, TrainingRequest(**job.params), progress).model_dump(mode="json")
        case "evaluate":
            from rxpulse_services.models.evaluation import evaluate_stored
            from rxpulse_services.models.requests import EvaluationRequest

            return evaluate_stored(store, EvaluationRequest(**job.params), progress).model_dump(mode="json")
        case "compare":
            from rxpulse_services.models.evaluation import compare_versions

            return compare_versions(store, **job.params).model_dump(mode="json")
        case "score-reviews":
            from rxpulse_services.models.scoring import score_reviews

            return score_reviews(store, progress)
        case "score-file":
            from rxpulse_services.files.scoring import score_file
            from rxpulse_services.models.loading import load_version

            model = load_version(store, job.params["model"])
            paths = input_file(store, job.id), result_file(store, job.id)
            return score_file(model, *paths, job.params["text_column"], progress).model_dump(mode="json")
        case _:
            assert_never(job.kind)
