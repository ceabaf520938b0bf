"""Why a writer stopped. The network favours the commonest reason, so a linear model has the larger say."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.story import outputs as out
from rxpulse_ml.story.findings import REASONS, Reason
from rxpulse_ml.story.inputs import Reading

NETWORK_SHARE = 0.3
SUBJECT = "@"  # marks a word of the drug or the condition
SIGNALS = 18  # the length of `signals_of`
_FILE = "reasons.npz"
_SUREST = 0.999


def terms_of(reading: Reading) -> set[str]:
    words = reading.inputs.words
    return {*words, *map(" ".join, pairwise(words)), *(SUBJECT + word for word in reading.subject.words)}


def signals_of(reading: Reading) -> NDArray[np.float64]:
    """The network's topics, statuses and switches, the amount of side effects, and the text's length."""
    words = reading.answer.words[: len(reading.inputs.words)]
    statuses = words[:, out.STATUS][:, 1:]
    return np.concatenate(
        [
            _log_odds(reading.answer.whole[out.TEXT_TOPICS]) / 4,
            statuses.max(axis=0),
            words[:, out.SWITCH][:, 1:].max(axis=0),
            np.log1p([statuses[:, 0].sum(), len(words)]) / 2,
        ]
    )


def network_vote(reading: Reading) -> NDArray[np.float64]:
    return NETWORK_SHARE * _log_odds(reading.answer.whole[out.STOP_REASONS])


def _log_odds(chances: NDArray[np.float32]) -> NDArray[np.float64]:
    bounded = chances.astype(np.float64).clip(1 - _SUREST, _SUREST)
    return np.asarray(np.log(bounded) - np.log1p(-bounded))


class ReasonModel:
    """`weights` has a column for each reason, and a row for each term and then for each signal."""

    def __init__(
        self, terms: Sequence[str], weights: NDArray[np.float16], thresholds: NDArray[np.float64]
    ) -> None:
        self._rows = {term: row for row, term in enumerate(terms)}
        self._weights, self._thresholds = weights, thresholds

    def reasons(self, reading: Reading) -> tuple[Reason, ...]:
        # Sorted, because a set's order differs between processes and would change the sum's rounding.
        rows = sorted(self._rows[term] for term in terms_of(reading) if term in self._rows)
        scores = (
            self._weights[rows].sum(axis=0, dtype=np.float64)
            + signals_of(reading) @ self._weights[len(self._rows) :]
            + network_vote(reading)
        )
        return tuple(reason for reason, met in zip(REASONS, scores >= self._thresholds, strict=True) if met)

    @classmethod
    def empty(cls) -> Self:
        """It never gives a reason."""
        return cls([], np.zeros((SIGNALS, len(REASONS)), np.float16), np.full(len(REASONS), np.inf))

    def save(self, folder: Path) -> None:
        terms = np.array([term.encode() for term in self._rows], np.bytes_)
        np.savez_compressed(folder / _FILE, terms=terms, weights=self._weights, thresholds=self._thresholds)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / _FILE) as saved:
            return cls([term.decode() for term in saved["terms"]], saved["weights"], saved["thresholds"])
