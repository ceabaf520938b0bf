"""Which words mark each class."""

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.evaluation.results import InformativeWord
from rxpulse_ml.features.ngrams import NgramCounter
from rxpulse_ml.labels import Label
from rxpulse_ml.text.cleaning import stop_words

_SHOWN = 20


class WordCounts:
    """How many texts of each class hold each word."""

    def __init__(
        self, documents: list[list[str]], targets: NDArray[np.int8], labels: tuple[Label, ...]
    ) -> None:
        counter, counts = NgramCounter.learn([*documents, ["!"]], 1, pairs=False)
        self.words, self._labels = counter.words, labels
        self._sizes = np.bincount(targets, minlength=len(labels))
        self.holders = np.eye(len(labels))[targets].T @ (counts[:-1] > 0)
        self._telling = np.array([word.isalpha() and word not in stop_words() for word in self.words])

    def informative(self) -> list[InformativeWord]:
        """Paper 1's measure: the ratio of smoothed chances that a text holds the word."""
        chances = (self.holders + 0.5) / (self._sizes[:, None] + 1)
        odds = np.log(chances[-1] / chances[0])
        # Without a text on each side, the ratio would come from the smoothing alone.
        eligible = np.flatnonzero(self._telling & (self.holders[0] > 0) & (self.holders[-1] > 0))
        return [
            InformativeWord(
                word=self.words[index],
                label="positive" if odds[index] > 0 else "negative",
                ratio=np.exp(abs(odds[index])),
            )
            for index in eligible[np.argsort(-abs(odds[eligible]), kind="stable")[:_SHOWN]]
        ]

    def frequent(self) -> dict[Label, dict[str, int]]:
        return {
            label: {self.words[i]: int(held[i]) for i in np.argsort(-held, kind="stable")[:_SHOWN] if held[i]}
            for label, held in zip(self._labels, self.holders * self._telling, strict=True)
        }
