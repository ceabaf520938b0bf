"""Logistic regression on TF-IDF of words and word pairs, with one head per aspect."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rxpulse_ml.examples import UNLABELLED, Examples
from rxpulse_ml.features.arrays import load_arrays, save_arrays
from rxpulse_ml.features.ngrams import NgramCounter, inverse_document_frequency, weigh
from rxpulse_ml.progress import Progress
from rxpulse_ml.recipes.base import Classifier, Probabilities, RecipeSettings, softmax
from rxpulse_ml.text.repair import without_masks

_FITS_IN_CACHE = 200  # texts; larger arrays also come from the system anew each time
_LEAST_WEIGHT = 0.5  # of an n-gram that leans neither way
_SMOOTHING = 10  # texts


class LinearSettings(RecipeSettings):
    c: float = Field(1.2, gt=0, description="Inverse strength of the L2 penalty.")
    min_texts: int = Field(5, ge=1, description="Rarer n-grams, which could identify a writer, are dropped.")
    most_pairs: int = Field(40_000, ge=1, description="The commonest. More gain little, and slow scoring.")


class LinearClassifier(Classifier[LinearSettings]):
    settings_type = LinearSettings

    def fit(self, train: Examples, validation: Examples, progress: Progress) -> None:
        from sklearn.linear_model import LogisticRegression

        progress(0, "counting n-grams")
        documents, settings = self.words_of([*map(without_masks, train.texts)]), self.settings
        self._counter, counts = NgramCounter.learn(
            documents, settings.min_texts, pairs=True, most_pairs=settings.most_pairs
        )
        labels = train.targets(self.task).T
        leanings = _leanings(counts, labels[0] == 0, labels[0] == self.task.classes - 1)
        self._idf = _as_stored(inverse_document_frequency(counts) * (_LEAST_WEIGHT + leanings))
        features = weigh(counts, self._idf, sublinear=True)
        weights, biases = [], []
        for index, targets in enumerate(labels):
            progress(0.1 + 0.9 * index / len(self.task.aspects), f"fitting {self.task.aspects[index]}")
            rows = np.flatnonzero(targets != UNLABELLED)
            head = LogisticRegression(C=settings.c, solver="newton-cg", tol=1e-5)
            head.fit(features[rows], targets[rows])
            # A binary head holds only the positive class's logit; the negative one is zero.
            missing = self.task.classes - len(head.intercept_)
            weights.append(np.pad(head.coef_, ((missing, 0), (0, 0))))
            biases.append(np.pad(head.intercept_, (missing, 0)))
        self._weights = _as_stored(np.concatenate(weights).T)
        self._biases = np.concatenate(biases).astype(np.float32)

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        lines = self.reader.lines([*map(without_masks, texts)])
        logits = np.empty((len(texts), len(self._biases)), np.float32)
        for start in range(0, len(texts), _FITS_IN_CACHE):
            counts = self._counter.count_lines(lines[start : start + _FITS_IN_CACHE])
            logits[start : start + _FITS_IN_CACHE] = weigh(counts, self._idf, sublinear=True) @ self._weights
        logits += self._biases
        return softmax(logits.reshape(len(texts), len(self.task.aspects), self.task.classes))

    def save(self, folder: Path) -> None:
        tensors = {
            "pairs": self._counter.pairs,
            "idf": self._idf.astype(np.float16),
            "weights": self._weights.astype(np.float16),
            "biases": self._biases,
        }
        save_arrays(folder, self._counter.words, tensors)

    def load(self, folder: Path) -> None:
        words, tensors = load_arrays(folder)
        self._counter = NgramCounter(words, tensors["pairs"])
        self._idf = tensors["idf"].astype(np.float32)
        self._weights = tensors["weights"].astype(np.float32)
        self._biases = tensors["biases"]


def _leanings(counts: Any, negative: NDArray[np.bool_], positive: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The size of each n-gram's naive Bayes log-count ratio. It spares telling ones some penalty."""
    against, in_favour = (
        _SMOOTHING + np.bincount(counts[np.flatnonzero(side)].indices, minlength=counts.shape[1])
        for side in (negative, positive)
    )
    return np.asarray(np.abs(np.log(against / against.sum() / (in_favour / in_favour.sum()))))


def _as_stored(values: Any) -> Any:
    """Round to the saved precision, so that the model that is measured is the model that is served."""
    return np.ascontiguousarray(values.astype(np.float16), dtype=np.float32)
