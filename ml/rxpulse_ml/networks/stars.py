"""The loss of networks that predict each aspect's five stars, from which the three classes follow."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rxpulse_ml.examples import Examples
from rxpulse_ml.labels import CLASS_OF_STARS

# Satisfaction is the headline, and writers rate ease of use almost at random.
_ASPECT_WEIGHTS = (1.0, 0.7, 0.3)


def star_targets(examples: Examples) -> NDArray[np.float32]:
    """By text, aspect and stars. A label without stars is spread over its class; no label gives zeros."""
    exact = examples.stars[:, :, None] == np.arange(1, 6)
    in_class = examples.labels[:, :, None] == np.array(CLASS_OF_STARS)
    chosen = np.where(exact.any(axis=2, keepdims=True), exact, in_class)
    return np.asarray(chosen / chosen.sum(axis=2, keepdims=True).clip(min=1), dtype=np.float32)


def star_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy on the stars and on the classes: the first teaches more, the second is what is asked."""
    stars = logits.view(targets.shape).log_softmax(dim=2)
    members = torch.nn.functional.one_hot(torch.tensor(CLASS_OF_STARS)).to(stars)
    classes = (stars.exp() @ members).clamp(min=1e-9).log()
    likelihood = (targets * stars).sum(dim=2) + (targets @ members * classes).sum(dim=2)
    return -(likelihood @ stars.new_tensor(_ASPECT_WEIGHTS)).mean() / 2
