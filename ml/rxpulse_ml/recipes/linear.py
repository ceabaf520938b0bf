"""Logistic regression on TF-IDF of words and word pairs, with one head per aspect."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field
from safetensors.numpy import load_file, save

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.examples import UNLABELLED, Examples
from rxpulse_ml.ngrams import NgramCounter
from rxpulse_ml.progress import Progress
from rxpulse_ml.recipes.base import Classifier, Probabilities, RecipeSettings


class LinearSettings(RecipeSettings):
    c: float = Field(1.5, gt=0, description="Inverse strength of the L2 penalty.")
    min_texts: int = Field(5, ge=1, description="An n-gram is kept if this many texts hold it.")


class LinearClassifier(Classifier[LinearSettings]):
    settings_type = LinearSettings
    quick = True

    def fit(self, train: Examples, validation: Examples, progress: Progress) -> None:
        from sklearn.linear_model import LogisticRegression

        progress(0, "counting n-grams")
        self._counter = NgramCounter.learn(train.texts, self.settings.min_texts)
        if not self._counter.width:
            raise InvalidInputError(
                f"No word occurs in {self.settings.min_texts} training texts. Add reviews or lower min_texts."
            )
        counts = self._counter.count(train.texts)
        holders = np.bincount(counts.indices, minlength=self._counter.width)
        self._idf = _as_stored(np.log((1 + len(train)) / (1 + holders)) + 1)
        features = self._weigh(counts)
        weights, biases = [], []
        for index, targets in enumerate(train.targets(self.task).T):
            progress(0.1 + 0.9 * index / len(self.task.aspects), f"fitting {self.task.aspects[index]}")
            rows = np.flatnonzero(targets != UNLABELLED)
            head = LogisticRegression(C=self.settings.c, solver="newton-cg", tol=1e-5)
            head.fit(features[rows], targets[rows])
            # A binary head holds only the positive class's logit; the negative one is zero.
            missing = self.task.classes - len(head.intercept_)
            weights.append(np.pad(head.coef_, ((missing, 0), (0, 0))))
            biases.append(np.pad(head.intercept_, (missing, 0)))
        self._weights = _as_stored(np.concatenate(weights).T)
        self._biases = np.concatenate(biases).astype(np.float32)

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        logits = self._weigh(self._counter.count(texts)) @ self._weights + self._biases
        logits = logits.reshape(len(texts), len(self.task.aspects), self.task.classes)
        odds: Probabilities = np.exp(logits - logits.max(axis=2, keepdims=True))
        odds /= odds.sum(axis=2, keepdims=True)
        return odds

    def save(self, folder: Path) -> None:
        (folder / "words.txt").write_bytes("\n".join(self._counter.words).encode())
        tensors = {
            "pairs": self._counter.pairs,
            "idf": self._idf.astype(np.float16),
            "weights": self._weights.astype(np.float16),
            "biases": self._biases,
        }
        (folder / "weights.safetensors").write_bytes(save(tensors))

    def load(self, folder: Path) -> None:
        tensors = load_file(folder / "weights.safetensors")
        self._counter = NgramCounter((folder / "words.txt").read_text("ascii").split(), tensors["pairs"])
        self._idf = tensors["idf"].astype(np.float32)
        self._weights = tensors["weights"].astype(np.float32)
        self._biases = tensors["biases"]

    def _weigh(self, counts: Any) -> Any:
        """Turn counts, in place, into rows of sublinear TF-IDF with unit length."""
        values = (np.log(counts.data) + 1) * self._idf[counts.indices]
        rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        counts.data = (values / np.sqrt(np.bincount(rows, values * values))[rows]).astype(np.float32)
        return counts


def _as_stored(values: Any) -> Any:
    """Round to the saved precision, so that the model that is measured is the model that is served."""
    return np.ascontiguousarray(values.astype(np.float16), dtype=np.float32)
