"""A network that answers like a student in well under half the time, and its training."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from rxpulse_ml.features.pieces import Pieces
from rxpulse_ml.networks.finishing import contrast_lessons
from rxpulse_ml.networks.settings import StudentSchedule
from rxpulse_ml.networks.student import Student, answers, begin_by_remembering, summary, teach
from rxpulse_ml.text.augmentation import fragments, splices

_WINDOW = 3  # pieces that a filter sees, and that make a phrase
_BATCH, _FEWEST_EPOCHS, _FEWEST_STEPS = 192, 2, 150
# For each real text. Agreement comes from many different texts, more than from many passes.
_REPEATS, _SPLICES, _FRAGMENTS, _CONTRASTS = 2, 3, 2, 0.15


class Compact(nn.Module):
    """Filters take the place of the student's first LSTM, whose step for every piece is most of its cost."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        vectors, units = student.embedding.weight.detach().clone(), student.recurrence.hidden_size
        self.embedding = nn.Embedding.from_pretrained(vectors, freeze=False)  # type: ignore[no-untyped-call]
        self.filters = nn.Linear(_WINDOW * vectors.shape[1], units + units // 2)
        self.overview = nn.LSTM(self.filters.out_features, units - units // 8, bidirectional=True)
        width = 2 * self.filters.out_features + 4 * self.overview.hidden_size
        self.head = nn.Sequential(nn.Linear(width, units), nn.ReLU(), nn.Linear(units, student.outputs))
        begin_by_remembering(self)

    def forward(self, ids: Tensor, dropout: float = 0) -> Tensor:
        with torch.autocast(ids.device.type, torch.bfloat16, enabled=self.training):
            padded = nn.functional.pad(ids, (1, _WINDOW)).T
            length = (padded.shape[0] - _WINDOW + 1) // _WINDOW * _WINDOW
            vectors = self.embedding(padded)
            windows = torch.cat([vectors[step : step + length] for step in range(_WINDOW)], dim=2)
            filtered = self.filters(windows).reshape(-1, _WINDOW, ids.shape[0], self.filters.out_features)
            phrases = filtered.max(dim=1).values.relu()
            logits: Tensor = self.head(summary(phrases, self.overview(phrases)[0]))
        return logits.float()


def compress(
    student: Student,
    pieces: Pieces,
    texts: list[str],
    seed: int,
    checkpoint: Path | None,
    progress: Callable[[float], None],
) -> Compact:
    random = Random(seed)
    made = splices(texts, _SPLICES * len(texts), random) + fragments(texts, _FRAGMENTS * len(texts), random)
    invented, wanted = contrast_lessons(int(_CONTRASTS * len(texts)), random)
    targets = [*[answers(student, pieces, texts)] * _REPEATS, answers(student, pieces, made), wanted]
    torch.manual_seed(seed)
    network = Compact(student)
    everything = texts * _REPEATS + made + invented
    epochs = max(_FEWEST_EPOCHS, _FEWEST_STEPS * _BATCH // len(everything))
    schedule = StudentSchedule(epochs=epochs, batch_size=_BATCH, learning_rate=4e-3, dropout=0)
    teach(network, pieces, everything, np.concatenate(targets), schedule, seed, checkpoint, progress)
    return network
