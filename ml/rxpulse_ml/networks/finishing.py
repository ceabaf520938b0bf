"""A last, gentle pass that teaches a student contrasts, while its own answers hold the rest in place."""

from collections.abc import Callable
from random import Random

import numpy as np
import torch

from rxpulse_ml.features.pieces import Pieces
from rxpulse_ml.labels import ASPECTS
from rxpulse_ml.networks.settings import StudentSchedule
from rxpulse_ml.networks.student import Student, teach
from rxpulse_ml.text.augmentation import fragments
from rxpulse_ml.text.contrasts import contrasts

_MOST_TEXTS = 40_000
_TEXTS_PER_CONTRAST = 12
_SCHEDULE = StudentSchedule(epochs=1, batch_size=96, learning_rate=6e-4, dropout=0)
_FIVE_STARS = np.array([0.02, 0.02, 0.05, 0.21, 0.7], dtype=np.float32)


def finish(
    network: Student, pieces: Pieces, texts: list[str], seed: int, progress: Callable[[float], None]
) -> None:
    random = Random(seed)
    kept = random.sample(texts, min(len(texts), _MOST_TEXTS))
    kept += fragments(kept, len(kept) // 2, random)
    with torch.no_grad():
        logits = torch.cat([network(torch.tensor([pieces.ids(text)])) for text in kept])
    own = logits.view(len(kept), len(ASPECTS), -1).softmax(dim=2).numpy()
    invented = contrasts(len(kept) // _TEXTS_PER_CONTRAST, random)
    wanted = np.zeros((len(invented), *own.shape[1:]), dtype=np.float32)
    for row, (_, stars) in zip(wanted, invented, strict=True):
        row[: ASPECTS.index("ease_of_use")] = _FIVE_STARS[
            :: 1 if stars == 5 else -1
        ]  # they say nothing of ease
    everything = [*kept, *(text for text, _ in invented)]
    teach(network, pieces, everything, np.concatenate([own, wanted]), _SCHEDULE, seed, None, progress)
