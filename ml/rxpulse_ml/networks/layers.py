"""The networks. Each takes padded word ids and true lengths, and padding never reaches its answer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Convolutions(nn.Module):
    """Paper 1: filters of several widths, max pooling, dropout and a small dense layer."""

    def __init__(
        self,
        embedding: nn.Embedding,
        widths: Sequence[int],
        filters: int,
        dropout: float,
        units: int,
        outputs: int,
    ) -> None:
        super().__init__()
        self.embedding = embedding
        self.widths = widths
        self.convolutions = nn.ModuleList(
            nn.Conv1d(embedding.embedding_dim, filters, width) for width in widths
        )
        self.head = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(filters * len(widths), units), nn.ReLU(), nn.Linear(units, outputs)
        )

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        words = self.embedding(ids).transpose(1, 2)
        inside = (torch.arange(ids.shape[1], device=ids.device) < lengths[:, None])[:, None]
        # A window starts at every word and may run into zeros, so even one word fills every width.
        pooled = [
            (convolution(nn.functional.pad(words, (0, width - 1))).relu() * inside).amax(dim=2)
            for convolution, width in zip(self.convolutions, self.widths, strict=True)
        ]
        logits: Tensor = self.head(torch.cat(pooled, dim=1))
        return logits


class Recurrence(nn.Module):
    """Paper 2: an LSTM or GRU in one or both directions, dropout, and the output layer."""

    def __init__(
        self,
        embedding: nn.Embedding,
        cell: str,
        bidirectional: bool,
        units: int,
        dropout: float,
        outputs: int,
    ) -> None:
        super().__init__()
        self.embedding = embedding
        layer = {"lstm": nn.LSTM, "gru": nn.GRU}[cell]
        self.directions = nn.ModuleList(
            layer(embedding.embedding_dim, units, batch_first=True) for _ in range(1 + bidirectional)
        )
        self.head = nn.Sequential(nn.Dropout(dropout), nn.Linear(units * len(self.directions), outputs))

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        steps = torch.arange(ids.shape[1], device=ids.device)
        last = lengths[:, None] - 1
        # Reversing each text within its own length keeps its padding behind it in both directions.
        readings = ids, ids.gather(1, (last - steps).clamp(min=0))
        finals = [
            (direction(self.embedding(reading))[0] * (steps == last)[:, :, None]).sum(dim=1)
            for direction, reading in zip(self.directions, readings, strict=False)
        ]
        logits: Tensor = self.head(torch.cat(finals, dim=1))
        return logits
