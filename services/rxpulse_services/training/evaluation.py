"""Evaluating a recipe, or comparing two versions, on stored reviews or a file."""

from pathlib import Path

from rxpulse_ml.evaluation.comparison import compare_models
from rxpulse_ml.evaluation.evaluate import evaluate
from rxpulse_ml.evaluation.results import Evaluation
from rxpulse_ml.plans import EvaluationPlan
from rxpulse_ml.progress import Progress, silent
from rxpulse_services.db.store import Store
from rxpulse_services.models.promotion import JudgedComparison, judge
from rxpulse_services.models.registry import load_version, model_names, version_of
from rxpulse_services.records.reader import ReadOptions
from rxpulse_services.reviews.examples import read_examples, stored_examples
from rxpulse_services.training.requests import EvaluationRequest


def evaluate_stored(store: Store, request: EvaluationRequest, progress: Progress = silent) -> Evaluation:
    progress(0, "reading reviews")
    tests = {name: stored_examples(store, name) for name in request.test_on}
    return evaluate(stored_examples(store, request.on), request, tests, progress, request.on or "all reviews")


def evaluate_file(
    path: Path, options: ReadOptions, plan: EvaluationPlan, progress: Progress = silent
) -> Evaluation:
    progress(0, "reading the file")
    examples, _, warnings = read_examples(path, options)
    found = evaluate(examples, plan, progress=progress, name="the file")
    found.warnings += warnings
    return found


def compare_versions(store: Store, first: str, second: str, on: str | None = None) -> JudgedComparison:
    names = model_names(store)
    a, b = (load_version(store, version_of(name, names)) for name in (first, second))
    return judge(compare_models(a, b, stored_examples(store, on)), a.manifest, b.manifest)
