"""The batch-first interface that every recipe implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from rxpulse_ml.examples import Examples
from rxpulse_ml.labels import Task
from rxpulse_ml.progress import Progress

# Indexed by text, aspect of the task, and label of the task.
Probabilities = NDArray[np.float32]


class RecipeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


SettingsT = TypeVar("SettingsT", bound=RecipeSettings)


class Classifier(ABC, Generic[SettingsT]):
    """Made empty, then either fitted or loaded. Training libraries are imported inside `fit`."""

    settings_type: ClassVar[type[RecipeSettings]]
    quick: ClassVar[bool] = False  # whether even the longest text takes only a millisecond or so

    def __init__(self, task: Task, settings: SettingsT, seed: int) -> None:
        self.task = task
        self.settings = settings
        self.seed = seed

    @abstractmethod
    def fit(self, train: Examples, validation: Examples, progress: Progress) -> None:
        """Learn from `train`. `validation`, which may be empty, serves only to stop or calibrate."""

    @abstractmethod
    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        """Answer for cleaned texts. A text's answer does not depend on the others in its batch."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the learned state as plain files in `folder`, never with pickle."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Read what `save` wrote."""
