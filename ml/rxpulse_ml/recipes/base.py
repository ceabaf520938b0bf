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
from rxpulse_ml.text.cleaning import Step, WordReader

# Indexed by text, aspect of the task, and label of the task.
Probabilities = NDArray[np.float32]


class RecipeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    cleaning: tuple[Step, ...] = ()


SettingsT = TypeVar("SettingsT", bound=RecipeSettings)


class Classifier(ABC, Generic[SettingsT]):
    """Made empty, then either fitted or loaded. Training libraries are imported inside `fit`."""

    settings_type: ClassVar[type[RecipeSettings]]
    trains_in_a_moment: ClassVar[bool] = False  # so that folds are not worth a process each

    def __init__(self, task: Task, settings: SettingsT, seed: int) -> None:
        self.task = task
        self.settings = settings
        self.seed = seed
        self.reader = WordReader(settings.cleaning)
        self.checkpoints: Path | None = None  # a folder where long training can resume from

    @property
    def uses_validation(self) -> bool:
        return False

    def training_needs(self) -> tuple[str, ...]:
        """The modules of the `train` extra that `fit` imports."""
        return ()

    def check_size(self, rows: int) -> None:
        """Refuse, before any work, a training set that the recipe could not finish."""

    def words_of(self, texts: Sequence[str]) -> list[list[str]]:
        """For training, which reads them more than once."""
        self.reader.remember(texts)
        return list(self.reader(texts))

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


def softmax(logits: NDArray[np.floating]) -> Probabilities:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True), dtype=np.float32)
