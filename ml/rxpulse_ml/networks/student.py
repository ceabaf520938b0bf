"""The small two-way LSTM that learns from an encoder's answers, and its training."""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby, islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rxpulse_ml.features.pieces import Pieces
from rxpulse_ml.labels import ASPECTS, CLASS_OF_STARS
from rxpulse_ml.networks.schedule import run_schedule
from rxpulse_ml.networks.settings import StudentSchedule
from rxpulse_ml.networks.stars import star_loss
from rxpulse_ml.text.augmentation import misspell

_TYPOS = 0.04
# Each step joins a short and a long group, so that no step sees only one kind of text.
_GROUPS_PER_STEP = 2
_PIECES_PER_PHRASE = 4
_ASKED_AT_ONCE = 128


class Student(nn.Module):
    """One layer reads pieces, and a second reads its summaries of phrases, which costs a quarter as much.

    Rows are never padded: a training group holds texts of one length.
    """

    def __init__(self, vectors: Tensor, units: int, outputs: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding.from_pretrained(vectors, freeze=False)  # type: ignore[no-untyped-call]
        self.recurrence = nn.LSTM(vectors.shape[1], units, bidirectional=True)
        self.overview = nn.LSTM(2 * units, units - units // 4, bidirectional=True)
        width = 4 * (units + self.overview.hidden_size)
        self.head = nn.Sequential(nn.Linear(width, units), nn.ReLU(), nn.Linear(units, outputs))
        self.outputs = outputs
        begin_by_remembering(self)

    def forward(self, ids: Tensor, dropout: float = 0) -> Tensor:
        phrases = _by_phrase(self.recurrence(thinned(self.embedding(ids.T), dropout))[0])
        pooled = summary(phrases, self.overview(thinned(phrases, dropout))[0])
        logits: Tensor = self.head(nn.functional.dropout(pooled, dropout) if dropout else pooled)
        return logits


@torch.no_grad()
def begin_by_remembering(network: nn.Module) -> None:
    """Opens the forget gate of each LSTM."""
    for name, bias in network.named_parameters():
        if "bias_hh" in name:
            bias.chunk(4)[1].fill_(1)


def summary(*layers: Tensor) -> Tensor:
    """The greatest and the mean of each state over a text."""
    states = torch.cat(layers, dim=2)
    return torch.cat([states.max(dim=0).values, states.mean(dim=0)], dim=1)


def thinned(sequence: Tensor, dropout: float) -> Tensor:
    """Dropout with one mask for a whole text, which costs far fewer random numbers."""
    return sequence * nn.functional.dropout(torch.ones_like(sequence[:1]), dropout) if dropout else sequence


def _by_phrase(states: Tensor) -> Tensor:
    """The greatest of each few states in a row. The last state fills up the last phrase."""
    count = (states.shape[0] + _PIECES_PER_PHRASE - 1) // _PIECES_PER_PHRASE
    filled = torch.cat([states, *[states[-1:]] * (_PIECES_PER_PHRASE - 1)])[: count * _PIECES_PER_PHRASE]
    return filled.reshape(-1, _PIECES_PER_PHRASE, *states.shape[1:]).max(dim=1).values


@torch.no_grad()
def answers(network: Student, pieces: Pieces, texts: list[str]) -> NDArray[np.float32]:
    """By text, aspect and stars."""
    ids, logits = list(map(pieces.ids, texts)), torch.empty(len(texts), network.outputs)
    by_length = sorted(range(len(ids)), key=lambda row: len(ids[row]))
    for _, equally_long in groupby(by_length, lambda row: len(ids[row])):
        while rows := list(islice(equally_long, _ASKED_AT_ONCE)):
            logits[rows] = network(torch.tensor([ids[row] for row in rows]))
    return logits.view(len(texts), len(ASPECTS), len(CLASS_OF_STARS)).softmax(dim=2).numpy()


def teach(
    network: nn.Module,
    pieces: Pieces,
    texts: list[str],
    targets: NDArray[np.float32],
    settings: StudentSchedule,
    seed: int,
    checkpoint: Path | None,
    progress: Callable[[float], None],
) -> None:
    steps = -(-len(texts) // settings.batch_size)

    @lru_cache(maxsize=1)
    def epoch(number: int) -> tuple[list[list[int]], list[NDArray[np.intp]], NDArray[np.intp]]:
        """This pass's ids, its groups of rows, and the groups of each step."""
        typist, random = Random(f"{seed} {number}"), np.random.default_rng([seed, number])
        ids = [pieces.ids(misspell(text, _TYPOS, typist)) for text in texts]
        by_length = np.argsort(np.array(list(map(len, ids))) + random.random(len(ids)))
        groups = np.array_split(by_length, steps * _GROUPS_PER_STEP)
        bands = np.arange(len(groups)).reshape(_GROUPS_PER_STEP, steps)
        return ids, groups, random.permuted(bands, axis=1).T

    def backward(step: int) -> None:
        torch.manual_seed(seed + step)
        ids, groups, plan = epoch(step // steps)
        device = next(network.parameters()).device
        logits, wanted = [], []
        for rows in filter(len, (groups[index] for index in plan[step % steps])):
            width = len(ids[rows[-1]])
            # The few texts that fall short of their group are drawn out with full stops.
            filled = [ids[row] + [pieces.stop] * (width - len(ids[row])) for row in rows]
            logits.append(network(torch.from_numpy(np.array(filled)).to(device), settings.dropout))
            wanted.append(torch.from_numpy(targets[rows]).to(device))
        star_loss(torch.cat(logits), torch.cat(wanted)).backward()  # type: ignore[no-untyped-call]

    network.train()
    rates = [(list(network.parameters()), settings.learning_rate)]
    run_schedule(network, rates, steps * settings.epochs, backward, checkpoint, progress)
