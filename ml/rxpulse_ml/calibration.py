"""Making a network's probabilities match how often it is right."""

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.examples import UNLABELLED

# Pulls towards no change, so that a few validation texts cannot move the answers far.
_PRIOR_STRENGTH = 200


def fit_calibration(features: NDArray[np.float32], targets: NDArray[np.int8]) -> NDArray[np.float32]:
    """For each aspect, a matrix from log-probabilities and a constant to logits: one scale, and biases."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    classes = features.shape[2] - 1
    unchanged = np.array([1.0, *np.zeros(classes)])

    def matrix(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.vstack([values[0] * np.eye(classes), values[1:]])

    def loss(values: NDArray[np.float64], rows: NDArray[np.float32], wanted: NDArray[np.int8]) -> float:
        likelihood = log_softmax(rows @ matrix(values), axis=1)[np.arange(len(rows)), wanted].sum()
        return float(_PRIOR_STRENGTH * ((values - unchanged) ** 2).sum() / 2 - likelihood)

    fitted = []
    for aspect, wanted in enumerate(targets.T):
        known = wanted != UNLABELLED
        fitted.append(matrix(minimize(loss, unchanged, (features[known, aspect], wanted[known])).x))
    return np.array(fitted, dtype=np.float32)
