"""Scores over folds, each beside the majority baseline."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rxpulse_ml.evaluation.results import Spread
from rxpulse_ml.evaluation.splits import Fold
from rxpulse_ml.labels import Task
from rxpulse_ml.recipes.base import Probabilities
from rxpulse_ml.training.metrics import measure

_NOT_AVERAGED = ("n", "confusion", "majority_accuracy")


def fold_scores(folds: Sequence[Fold], answers: Sequence[Probabilities], task: Task) -> dict[str, Spread]:
    """A score that some fold leaves undefined is left out."""
    measured: list[dict[str, Any]] = [
        measure(fold.test.targets(task)[:, 0], answer, task.labels)
        for fold, answer in zip(folds, answers, strict=True)
    ]
    scores = {}
    for name in measured[0]:
        values = [fold[name] for fold in measured]
        if name not in _NOT_AVERAGED and None not in values:
            scores[name] = Spread(mean=np.mean(values), std=np.std(values))
    return scores


def majority_scores(folds: Sequence[Fold], task: Task) -> dict[str, Spread]:
    """For a model that gives every text the class shares of its training rows."""
    answers = []
    for fold in folds:
        counts = np.bincount(fold.train.targets(task)[:, 0], minlength=task.classes)
        answers.append(np.tile(counts / counts.sum(), (len(fold.test), 1)).astype(np.float32))
    return fold_scores(folds, answers, task)
