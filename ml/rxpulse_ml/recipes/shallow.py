"""What the classical recipes share: one feature row per text, and one head per aspect."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.examples import UNLABELLED, Examples
from rxpulse_ml.features.arrays import Arrays, load_arrays, save_arrays
from rxpulse_ml.progress import Progress, part, step
from rxpulse_ml.recipes.base import Classifier, Probabilities
from rxpulse_ml.recipes.features import Features, FeatureSettings

SettingsT = TypeVar("SettingsT", bound=FeatureSettings)

_CHUNK = 500  # texts at a time, which bounds kernel matrices and tree walks


class Labelled(NamedTuple):
    rows: Any
    targets: NDArray[np.int8]


class ShallowClassifier(Classifier[SettingsT]):
    """scikit-learn fits a head, and its numbers are kept as plain arrays."""

    @abstractmethod
    def fit_head(self, train: Labelled, validation: Labelled, progress: Progress) -> Arrays: ...

    @abstractmethod
    def apply_head(self, head: Arrays, rows: Any) -> NDArray[np.floating]:
        """For each row, the probability of each label."""

    def training_needs(self) -> tuple[str, ...]:
        return ("gensim",) if self.settings.features == "mean-vectors" else ()

    def fit(self, train: Examples, validation: Examples, progress: Progress) -> None:
        progress(0, "reading words")
        documents = self.words_of(train.texts)
        self._features, rows = Features.learn(documents, self.settings, self.seed, part(progress, 0.1, 0.3))
        parts = (rows, train), (self._features.rows(self.reader(validation.texts)), validation)
        self._heads = []
        for index, aspect in enumerate(self.task.aspects):
            labelled = []
            for features, examples in parts:
                targets = examples.targets(self.task)[:, index]
                known = np.flatnonzero(targets != UNLABELLED)
                labelled.append(Labelled(features[known], targets[known]))
            report = step(part(progress, 0.3, 1), index, len(self.task.aspects))
            report(0, f"fitting {aspect}")
            self._heads.append(self.fit_head(labelled[0], labelled[1], report))

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        answers = np.empty((len(texts), len(self._heads), self.task.classes), dtype=np.float32)
        for start in range(0, len(texts), _CHUNK):
            rows = self._features.rows(self.reader(texts[start : start + _CHUNK]))
            for index, head in enumerate(self._heads):
                answers[start : start + _CHUNK, index] = self.apply_head(head, rows)
        return answers

    def save(self, folder: Path) -> None:
        groups = zip(("features", *self.task.aspects), (self._features.arrays, *self._heads), strict=True)
        named = {f"{group}.{name}": array for group, arrays in groups for name, array in arrays.items()}
        save_arrays(folder, self._features.words, named)

    def load(self, folder: Path) -> None:
        words, named = load_arrays(folder)
        features, *self._heads = (
            {name.partition(".")[2]: array for name, array in named.items() if name.startswith(f"{group}.")}
            for group in ("features", *self.task.aspects)
        )
        self._features = Features(words, features)
