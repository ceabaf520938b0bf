"""A last, gentle pass that teaches a student contrasts, while its own answers hold the rest in place."""

from collections.abc import Callable
from random import Random

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.features.pieces import Pieces
from rxpulse_ml.labels import ASPECTS
from rxpulse_ml.networks.settings import StudentSchedule
from rxpulse_ml.networks.student import Student, answers, teach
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
    invented, wanted = contrast_lessons(len(kept) // _TEXTS_PER_CONTRAST, random)
    targets = np.concatenate([answers(network, pieces, kept), wanted])
    teach(network, pieces, kept + invented, targets, _SCHEDULE, seed, None, progress)


def contrast_lessons(count: int, random: Random) -> tuple[list[str], NDArray[np.float32]]:
    """Invented texts, and their targets. They say nothing of ease of use."""
    invented = contrasts(count, random)
    wanted = np.zeros((len(invented), len(ASPECTS), len(_FIVE_STARS)), dtype=np.float32)
    for row, (_, stars) in zip(wanted, invented, strict=True):
        row[: ASPECTS.index("ease_of_use")] = _FIVE_STARS if stars == 5 else _FIVE_STARS[::-1]
    return [text for text, _ in invented], wanted
