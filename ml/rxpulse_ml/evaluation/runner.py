"""Fitting a recipe on each fold, on all cores."""

import copy
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed, parallel_config

from rxpulse_ml.evaluation.splits import Fold
from rxpulse_ml.examples import Examples
from rxpulse_ml.progress import Progress, silent
from rxpulse_ml.recipes.base import Classifier, Probabilities
from rxpulse_ml.training.train import check_trainable

# Paper 2 keeps 5% of all rows for validation beside 75% for training.
_VALIDATION_SHARE = 5 / 80
_MOST_PROCESSES = 8

# joblib takes a reused process that has loaded PyTorch for leaking, and replaces it between two folds.
# Nothing is lost by that; a process that dies raises an error instead.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", UserWarning)


def predict_folds(empty: Classifier[Any], folds: Sequence[Fold], progress: Progress) -> list[Probabilities]:
    """For each fold, the probabilities of its test rows for the task's first aspect."""
    tasks = [(*_set_aside(empty, fold.train), fold.test.texts) for fold in folds]
    for train, _, _ in tasks:
        check_trainable(empty, train)
    if len(tasks) == 1:
        return [_fit_and_predict(empty, *tasks[0], progress)]
    progress(0, "reading words")
    for fold in folds:
        # Cleaning learns nothing, so doing it once for all folds leaks nothing.
        empty.reader.remember([*fold.train.texts, *fold.test.texts])
    workers = min(cpu_count(), len(tasks), _MOST_PROCESSES)
    answers: list[Probabilities] = []
    progress(0, f"fitting {len(tasks)} folds")
    # Stated, or each process would take the threads that the environment allows them all.
    threads = None if empty.trains_in_a_moment else cpu_count() // workers
    with parallel_config("threading" if empty.trains_in_a_moment else "loky", inner_max_num_threads=threads):
        running = Parallel(workers, return_as="generator")(
            delayed(_fit_and_predict)(empty, *t) for t in tasks
        )
        for answer in running:
            answers.append(answer)
            progress(len(answers) / len(tasks), f"{len(answers)} of {len(tasks)} folds done")
    return answers


def _set_aside(classifier: Classifier[Any], train: Examples) -> tuple[Examples, Examples]:
    """Training and validation rows. One row of each class always stays in training."""
    texts = np.unique(train.hashes)
    size = int(len(texts) * _VALIDATION_SHARE) if classifier.uses_validation else 0
    aside = np.isin(train.hashes, np.random.default_rng(classifier.seed).choice(texts, size, replace=False))
    aside[np.unique(train.targets(classifier.task)[:, 0], return_index=True)[1]] = False
    return train.take(np.flatnonzero(~aside)), train.take(np.flatnonzero(aside))


def _fit_and_predict(
    empty: Classifier[Any],
    train: Examples,
    validation: Examples,
    texts: list[str],
    progress: Progress = silent,
) -> Probabilities:
    classifier = copy.copy(empty)
    classifier.fit(train, validation, progress)
    return classifier.probabilities(texts)[:, 0]
