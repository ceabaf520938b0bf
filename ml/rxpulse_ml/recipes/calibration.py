"""Making a network's probabilities match how often it is right."""

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.examples import UNLABELLED
from rxpulse_ml.labels import LABELS

# Pulls towards no change, so that a few validation texts cannot move the answers far.
_PRIOR_STRENGTH = 200
_NEUTRAL = LABELS.index("neutral")


def fit_calibration(
    features: NDArray[np.float32], targets: NDArray[np.int8], neutral_contrast: float = 1
) -> NDArray[np.float32]:
    """For each aspect, a matrix from log-probabilities and a constant to logits: one scale, and biases.

    A contrast above 1 raises neutral where it is likely and lowers it elsewhere, keeping its mean.
    """
    fitted = []
    for aspect, wanted in enumerate(targets.T):
        known = wanted != UNLABELLED
        rows = features[known, aspect]
        matrix = _likeliest(rows, wanted[known])
        if len(rows) and matrix.shape[1] == len(LABELS):
            matrix = _with_contrast(matrix, rows, neutral_contrast)
        fitted.append(matrix)
    return np.array(fitted, dtype=np.float32)


def _likeliest(rows: NDArray[np.float32], wanted: NDArray[np.int8]) -> NDArray[np.float64]:
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    classes = rows.shape[1] - 1
    unchanged = np.array([1.0, *np.zeros(classes)])

    def matrix(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.vstack([values[0] * np.eye(classes), values[1:]])

    def loss(values: NDArray[np.float64]) -> float:
        likelihood = log_softmax(rows @ matrix(values), axis=1)[np.arange(len(rows)), wanted].sum()
        return float(_PRIOR_STRENGTH * ((values - unchanged) ** 2).sum() / 2 - likelihood)

    return matrix(minimize(loss, unchanged).x)


def _with_contrast(
    matrix: NDArray[np.float64], rows: NDArray[np.float32], contrast: float
) -> NDArray[np.float64]:
    from scipy.optimize import brentq
    from scipy.special import softmax

    def changed(shift: float) -> NDArray[np.float64]:
        result = matrix.copy()
        result[_NEUTRAL, _NEUTRAL] *= contrast
        result[-1, _NEUTRAL] += shift
        return result

    def neutral_share(tried: NDArray[np.float64]) -> float:
        return float(softmax(rows @ tried, axis=1)[:, _NEUTRAL].mean())

    share = neutral_share(matrix)
    return changed(brentq(lambda shift: neutral_share(changed(shift)) - share, -100, 100))
