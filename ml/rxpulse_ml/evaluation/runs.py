"""From the answers on each fold to everything that is reported about them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rxpulse_ml.evaluation.mistakes import analyse_errors
from rxpulse_ml.evaluation.results import LearningPoint, Method, Run
from rxpulse_ml.evaluation.runner import predict_folds
from rxpulse_ml.evaluation.scores import fold_scores, majority_scores
from rxpulse_ml.evaluation.splits import Fold
from rxpulse_ml.evaluation.words import WordCounts
from rxpulse_ml.examples import Examples
from rxpulse_ml.labels import Task
from rxpulse_ml.progress import Progress
from rxpulse_ml.recipes.base import Classifier, Probabilities
from rxpulse_ml.text.tokens import tokenise
from rxpulse_ml.training.metrics import confusion_matrix, reliability

_ROC_POINTS = 100
_CURVE_SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
_CURVE_ROWS_MEASURED = 5000


def describe_run(
    name: str, method: Method, task: Task, folds: Sequence[Fold], answers: Sequence[Probabilities]
) -> Run:
    from sklearn.metrics import roc_curve

    texts = [text for fold in folds for text in fold.test.texts]
    targets = np.concatenate([fold.test.targets(task)[:, 0] for fold in folds])
    probabilities = np.concatenate(answers)
    documents = list(map(tokenise, texts))
    counts = WordCounts(documents, targets, task.labels)
    balance = np.bincount(targets, minlength=task.classes)
    roc = {}
    for code, label in enumerate(task.labels):
        if 0 < balance[code] < len(targets):
            points = np.column_stack(roc_curve(targets == code, probabilities[:, code])[:2])
            roc[label] = (
                points[np.unique(np.linspace(0, len(points) - 1, _ROC_POINTS).astype(int))].round(4).tolist()
            )
    return Run(
        name=name,
        method=method,
        aspect=task.aspects[0],
        labels=task.labels,
        folds=len(folds),
        train=round(np.mean([len(fold.train) for fold in folds])),
        n=len(texts),
        metrics=fold_scores(folds, answers, task),
        baseline=majority_scores(folds, task),
        confusion=confusion_matrix(targets, probabilities).tolist(),
        class_balance=dict(zip(task.labels, balance.tolist(), strict=True)),
        roc=roc,
        reliability=reliability(targets, probabilities),
        errors=analyse_errors(texts, documents, counts, targets, probabilities, task.labels),
        informative_words=counts.informative(),
        frequent_words=counts.frequent(),
    )


def learning_curve(empty: Classifier[Any], fold: Fold, progress: Progress) -> list[LearningPoint]:
    """Accuracy on seen and on unseen texts, for growing parts of one fold's training rows."""
    task, tasks = empty.task, []
    for share in _CURVE_SHARES:
        train = fold.train.sample(round(share * len(fold.train)), empty.seed)
        if len(np.unique(train.targets(task))) == task.classes and (share == 1 or len(train) >= 50):
            tasks.append(
                Fold(train, Examples.join(train.sample(_CURVE_ROWS_MEASURED, empty.seed), fold.test))
            )
    points = []
    for (train, tested), answer in zip(tasks, predict_folds(empty, tasks, progress), strict=True):
        seen, unseen = np.split(answer.argmax(axis=1) == tested.targets(task)[:, 0], [-len(fold.test)])
        points.append(
            LearningPoint(train=len(train), train_accuracy=seen.mean(), test_accuracy=unseen.mean())
        )
    return points
