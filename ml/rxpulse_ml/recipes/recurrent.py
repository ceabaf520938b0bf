"""The LSTM and GRU networks of paper 2."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from rxpulse_ml.recipes.neural import NeuralClassifier, NeuralSettings

if TYPE_CHECKING:
    from torch import nn


class RecurrentSettings(NeuralSettings):
    cell: Literal["lstm", "gru"]
    bidirectional: bool
    units: int = Field(128, ge=1, le=2000)


class RecurrentClassifier(NeuralClassifier[RecurrentSettings]):
    settings_type = RecurrentSettings

    def network(self, embedding: "nn.Embedding", outputs: int) -> "nn.Module":
        from rxpulse_ml.networks.layers import Recurrence

        chosen = self.settings
        return Recurrence(embedding, chosen.cell, chosen.bidirectional, chosen.units, chosen.dropout, outputs)
