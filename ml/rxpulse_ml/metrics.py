"""How well one aspect's probabilities agree with the stars."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.labels import Label


def measure(
    targets: NDArray[np.int8], probabilities: NDArray[np.float32], labels: Sequence[Label]
) -> dict[str, Any]:
    """Scores from 0 to 1. `targets` index `labels`; `probabilities` has a column for each label."""
    from sklearn.metrics import confusion_matrix, f1_score

    predicted = probabilities.argmax(axis=1)
    classes = range(len(labels))
    f1 = f1_score(targets, predicted, labels=classes, average=None, zero_division=0)
    return {
        "n": len(targets),
        "accuracy": float((predicted == targets).mean()),
        "binary_accuracy": binary_accuracy(targets, probabilities),
        "majority_accuracy": float(np.bincount(targets).max() / len(targets)),
        "f1_macro": float(f1.mean()),
        "f1_positive": float(f1[-1]),
        "confusion": confusion_matrix(targets, predicted, labels=classes).tolist(),
    }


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
    errors = []
    for column in residuals.T:
        products = (np.bincount(group, column) ** 2 - np.bincount(group, column**2))[paired]
        squared_bias = (products / (sizes[paired] - 1)).sum() / max(sizes[paired].sum(), 1)
        # A small test set cannot show that the bias is small, so its own noise is added.
        errors.append(float(np.sqrt(max(squared_bias, 0) + (column**2).mean() / len(column))))
    return errors
