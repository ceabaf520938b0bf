"""How well one aspect's probabilities agree with the stars."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.labels import Label

_CALIBRATION_BINS = 15
_HEAVIEST_GROUP = 30


def measure(
    targets: NDArray[np.int8], probabilities: NDArray[np.float32], labels: Sequence[Label]
) -> dict[str, Any]:
    """Scores from 0 to 1; None where one is undefined. `probabilities` has a column for each label."""
    size = len(labels)
    confusion = confusion_matrix(targets, probabilities)
    right, actual, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    accuracy, by_chance = right.sum() / len(targets), actual @ predicted / len(targets) ** 2
    scores = {
        "n": len(targets),
        "accuracy": float(accuracy),
        "binary_accuracy": binary_accuracy(targets, probabilities),
        "majority_accuracy": float(actual.max() / len(targets)),
        "kappa": float((accuracy - by_chance) / (1 - by_chance)) if by_chance < 1 else None,
        "roc_auc": _roc_auc(targets, probabilities) if actual.all() else None,
        "calibration_error": sum(n * abs(sure - hit) for sure, hit, n in reliability(targets, probabilities))
        / len(targets),
        "confusion": confusion.tolist(),
    }
    for name, whole in (("precision", predicted), ("recall", actual), ("f1", (predicted + actual) / 2)):
        by_class = np.divide(right, whole, out=np.zeros(size), where=whole > 0)
        scores[f"{name}_macro"] = float(by_class.mean())
        scores |= {f"{name}_{label}": float(value) for label, value in zip(labels, by_class, strict=True)}
    return scores


def confusion_matrix(targets: NDArray[np.int8], probabilities: NDArray[np.float32]) -> NDArray[np.intp]:
    """Counts, with a row for each true label and a column for each chosen one."""
    size = probabilities.shape[1]
    cells = np.bincount(targets * size + probabilities.argmax(axis=1), minlength=size * size)
    return cells.reshape(size, size)


def reliability(
    targets: NDArray[np.int8], probabilities: NDArray[np.float32]
) -> list[tuple[float, float, int]]:
    """For each band of confidence in the chosen label: its mean, the accuracy there, and the count."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == targets
    bands = np.minimum((confidence * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    members = (bands == band for band in np.unique(bands))
    return [(float(confidence[rows].mean()), float(right[rows].mean()), int(rows.sum())) for rows in members]


def _roc_auc(targets: NDArray[np.int8], probabilities: NDArray[np.float32]) -> float:
    """The mean over classes, each against the rest."""
    from sklearn.metrics import roc_auc_score

    classes = range(3) if probabilities.shape[1] == 3 else [1]
    return float(np.mean([roc_auc_score(targets == code, probabilities[:, code]) for code in classes]))


def binary_accuracy(targets: NDArray[np.int8], probabilities: NDArray[np.float32]) -> float | None:
    """Leave neutral reviews out, and ask whether P(positive) > P(negative) agrees with the stars."""
    positive = targets == probabilities.shape[1] - 1
    polar = positive | (targets == 0)
    if not polar.any():
        return None
    return float(((probabilities[:, -1] > probabilities[:, 0]) == positive)[polar].mean())


def share_error(
    targets: NDArray[np.int8], probabilities: NDArray[np.float32], groups: Sequence[str]
) -> list[float]:
    """For each label, how far the mean probability typically lies from a group's true share.

    This is the error that more reviews of a drug do not remove. Residuals of two reviews in one group
    share only that group's bias, so their mean product estimates its square free of sampling noise.
    """
    residuals = np.eye(probabilities.shape[1])[targets] - probabilities
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    paired = sizes > 1
    # A model knows its largest groups best, so they must not speak for the rest.
    weights = np.minimum(sizes[paired], _HEAVIEST_GROUP)
    errors = []
    for column in residuals.T:
        products = (np.bincount(group, column) ** 2 - np.bincount(group, column**2))[paired]
        squared_bias = (weights * products / (sizes * (sizes - 1))[paired]).sum() / max(weights.sum(), 1)
        # A small test set cannot show that the bias is small, so its own noise is added.
        errors.append(float(np.sqrt(max(squared_bias, 0) + (column**2).mean() / len(column))))
    return errors
