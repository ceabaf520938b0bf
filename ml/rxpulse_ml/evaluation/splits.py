"""Ways to divide examples into training and test rows. None lets a text stand on both sides."""

from typing import NamedTuple

import numpy as np

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.examples import Examples
from rxpulse_ml.labels import Task


class Fold(NamedTuple):
    train: Examples
    test: Examples


def stratified_folds(
    examples: Examples, task: Task, folds: int, seed: int, *, shuffle: bool = True
) -> list[Fold]:
    from sklearn.model_selection import StratifiedKFold

    examples = examples.labelled_for(task)
    targets = examples.targets(task)[:, 0]
    counts = np.bincount(targets, minlength=task.classes)
    if counts.min() < folds:
        raise InvalidInputError(
            f"Only {counts.min()} distinct texts are {task.labels[counts.argmin()]} on {task.aspects[0]}, "
            f"too few for {folds} folds. Use fewer folds, two classes, another aspect or more reviews."
        )
    splitter = StratifiedKFold(folds, shuffle=shuffle, random_state=seed if shuffle else None)
    return [
        Fold(examples.take(train), examples.take(test)) for train, test in splitter.split(targets, targets)
    ]


def hold_out(examples: Examples, task: Task) -> Fold:
    """The permanent test part, on which every registered model is measured too."""
    examples = examples.labelled_for(task)
    return cross_domain(examples, examples.part("test"), task)


def cross_domain(train: Examples, test: Examples, task: Task) -> Fold:
    """Train on one set and test on another. A text that both hold is only tested on."""
    if not len(tested := test.labelled_for(task)):
        raise InvalidInputError(
            f"The test set has no text rated on {task.aspects[0]}. Choose another aspect or set."
        )
    return Fold(train.labelled_for(task).without(test), tested)
