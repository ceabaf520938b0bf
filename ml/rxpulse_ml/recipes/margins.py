"""From one-against-the-rest margins to probabilities, without changing which class wins."""

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.recipes.base import Probabilities, softmax


def contests(targets: NDArray[np.int8], classes: int) -> list[NDArray[np.bool_]]:
    """The yes-or-no targets to fit. Two classes need only the positive one's."""
    return [targets == code for code in (range(classes) if classes > 2 else [1])]


def from_margins(margins: NDArray[np.floating], scale: float = 1) -> Probabilities:
    """Each class's sigmoid, scaled to add up to one."""
    if margins.shape[1] == 1:
        margins = np.c_[-margins, margins]
    return softmax(-np.logaddexp(0, -scale * margins))


def fit_scale(margins: NDArray[np.floating], targets: NDArray[np.int8]) -> NDArray[np.float64]:
    """Hinge margins have no natural unit. Find the one that best predicts the validation labels."""
    from scipy.optimize import minimize_scalar

    def loss(log_scale: float) -> float:
        chosen = from_margins(margins, np.exp(log_scale))[np.arange(len(targets)), targets]
        # The prior keeps a handful of validation texts from making every answer certain.
        return float(-np.log(chosen + 1e-12).sum() + log_scale**2)

    return np.exp([minimize_scalar(loss, bounds=(-8, 4), method="bounded").x])
