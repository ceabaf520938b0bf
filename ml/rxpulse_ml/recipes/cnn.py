"""The convolutional network of paper 1."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from rxpulse_ml.recipes.neural import NeuralClassifier, NeuralSettings

if TYPE_CHECKING:
    from torch import nn


class CnnSettings(NeuralSettings):
    widths: tuple[Annotated[int, Field(ge=1, le=20)], ...] = Field((2, 3, 4), min_length=1)
    filters: int = Field(100, ge=1, le=2000)
    units: int = Field(50, ge=1, le=2000)


class CnnClassifier(NeuralClassifier[CnnSettings]):
    settings_type = CnnSettings

    def network(self, embedding: "nn.Embedding", outputs: int) -> "nn.Module":
        from rxpulse_ml.networks.layers import Convolutions

        chosen = self.settings
        return Convolutions(embedding, chosen.widths, chosen.filters, chosen.dropout, chosen.units, outputs)
