"""How a network is trained. Apart from the loop, so that reading a manifest needs no PyTorch."""

from typing import Literal

from pydantic import BaseModel, Field, PositiveFloat


class Schedule(BaseModel):
    """Each recipe gives these its own defaults."""

    epochs: int
    batch_size: int
    learning_rate: float


class StudentSchedule(Schedule):
    dropout: float


class LoopSettings(Schedule):
    batch_size: int = Field(50, ge=1)
    learning_rate: PositiveFloat = 1e-3
    epochs: int = Field(10, ge=1, description="At most.")
    monitor: Literal["loss", "accuracy"] = Field("loss", description="What early stopping watches.")
    patience: int = Field(2, ge=0, description="Epochs without a gain before the rate drops; one more stops.")
    min_delta: float = Field(1e-4, ge=0)
    rate_factor: float = Field(0.1, gt=0, le=1)
    min_learning_rate: PositiveFloat = 1e-6
