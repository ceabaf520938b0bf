"""Evaluating a recipe: the one call behind the job and the command."""

from collections.abc import Mapping

from rxpulse_ml.evaluation.results import Evaluation, GridPoint, Method, Run
from rxpulse_ml.evaluation.runner import predict_folds
from rxpulse_ml.evaluation.runs import describe_run, learning_curve
from rxpulse_ml.evaluation.scores import fold_scores
from rxpulse_ml.evaluation.splits import Fold, cross_domain, hold_out, stratified_folds
from rxpulse_ml.examples import UNLABELLED, Examples
from rxpulse_ml.labels import ASPECTS, Aspect, Task
from rxpulse_ml.plans import EvaluationPlan
from rxpulse_ml.progress import Progress, part, silent, step
from rxpulse_ml.recipes.catalog import build_to_train


def evaluate(
    examples: Examples,
    plan: EvaluationPlan,
    test_sets: Mapping[str, Examples] | None = None,
    progress: Progress = silent,
    name: str = "reviews",
) -> Evaluation:
    """Cross-validate on `examples`; or, given `test_sets`, train on them and test on each of those."""
    plan.check()
    tests = test_sets or {}
    aspects = plan.aspects or [_usual_aspect(examples)]
    tasks = [Task((aspect,), plan.classes) for aspect in dict.fromkeys(aspects)]
    settings, grid = plan.settings, []
    if plan.grid:
        # The search sees no text that is tested on afterwards, whichever the aspect.
        unseen = examples.without(Examples.join(*tests.values()) if tests else examples.part("test"))
        grid = _search_grid(unseen, tasks[0], plan, part(progress, 0, 0.9))
        settings, progress = {**settings, **grid[0].settings}, part(progress, 0.9, 1)

    jobs = [(task, *split) for task in tasks for split in _splits(examples, tests, task, plan, name)]
    runs: list[Run] = []
    for index, (task, label, method, folds) in enumerate(jobs):
        report = step(progress, index, len(jobs))
        empty = build_to_train(plan.recipe, task, settings, plan.seed)
        fitting = 0.7 if plan.learning_curve else 1
        runs.append(
            describe_run(label, method, task, folds, predict_folds(empty, folds, part(report, 0, fitting)))
        )
        if plan.learning_curve:
            runs[-1].learning_curve = learning_curve(empty, folds[0], part(report, fitting, 1))
    return Evaluation(
        **dict(runs[0]),
        recipe=plan.recipe,
        settings=empty.settings.model_dump(mode="json"),
        seed=plan.seed,
        grid=grid,
        others=runs[1:],
    )


def _usual_aspect(examples: Examples) -> Aspect:
    """Satisfaction, unless another aspect is rated over twice as often."""
    rated = (examples.labels != UNLABELLED).sum(axis=0)
    return ASPECTS[0 if 2 * rated[0] >= rated.max() else int(rated.argmax())]


def _search_grid(examples: Examples, task: Task, plan: EvaluationPlan, progress: Progress) -> list[GridPoint]:
    folds = stratified_folds(_capped(examples, task, plan), task, plan.folds, plan.seed)
    points, results = plan.grid_points(), []
    for index, point in enumerate(points):
        empty = build_to_train(plan.recipe, task, {**plan.settings, **point}, plan.seed)
        answers = predict_folds(empty, folds, step(progress, index, len(points)))
        results.append(GridPoint(settings=point, score=fold_scores(folds, answers, task)["accuracy"]))
    return sorted(results, key=lambda result: -result.score.mean)


def _splits(
    examples: Examples, tests: Mapping[str, Examples], task: Task, plan: EvaluationPlan, name: str
) -> list[tuple[str, Method, list[Fold]]]:
    def single(fold: Fold) -> list[Fold]:
        return [Fold(_capped(fold.train, task, plan), fold.test)]

    if tests:
        return [
            (f"{name} → {label}", "cross-domain", single(cross_domain(examples, tested, task)))
            for label, tested in tests.items()
        ]
    if plan.hold_out or plan.grid:
        return [(name, "hold-out", single(hold_out(examples, task)))]
    return [(name, "k-fold", stratified_folds(_capped(examples, task, plan), task, plan.folds, plan.seed))]


def _capped(examples: Examples, task: Task, plan: EvaluationPlan) -> Examples:
    return examples.labelled_for(task).sample(plan.sample, plan.seed)
