"""Counting words and word pairs with array operations, and weighing them by TF-IDF."""

from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rxpulse_ml.errors import InvalidInputError

Ints = NDArray[np.int64]

_UNKNOWN = -1


class NgramCounter:
    """Columns are the words, then the pairs. A pair is held as `first * len(words) + second`, sorted."""

    def __init__(self, words: list[str], pairs: Ints | None = None) -> None:
        self.words = words
        self.pairs = np.empty(0, dtype=np.int64) if pairs is None else pairs
        self._ids = {word: index for index, word in enumerate(words)}

    @classmethod
    def learn(
        cls, documents: Sequence[list[str]], min_texts: int, *, pairs: bool, most: int | None = None
    ) -> tuple["NgramCounter", Any]:
        """Keep the `most` frequent n-grams that `min_texts` documents hold. Also returns their counts."""
        every = cls(sorted(set(chain.from_iterable(documents))))
        rows, ids = _flatten(every._look_up(documents))
        if pairs:
            every.pairs = np.unique(every._pairs(rows, ids)[1])
        counts = every._count(rows, ids, len(documents))
        kept = np.flatnonzero(np.bincount(counts.indices, minlength=every.width) >= min_texts)
        if most:
            # A word is at least as frequent as its pairs and stands before them, so they never outlive it.
            kept = np.sort(kept[np.argsort(-counts.sum(axis=0)[kept], kind="stable")[:most]])
        if not len(kept):
            raise InvalidInputError(
                f"No word occurs in {min_texts} training texts. Add reviews or lower min_texts."
            )
        words = kept[kept < len(every.words)]
        halves = np.divmod(every.pairs[kept[len(words) :] - len(every.words)], len(every.words))
        first, second = (np.searchsorted(words, half) for half in halves)
        return cls([every.words[index] for index in words], first * len(words) + second), counts[:, kept]

    @property
    def width(self) -> int:
        return len(self.words) + len(self.pairs)

    def count(self, documents: Iterable[list[str]]) -> Any:
        """A sparse matrix with a row of counts for each document."""
        ids = self._look_up(documents)
        return self._count(*_flatten(ids), len(ids))

    def _look_up(self, documents: Iterable[list[str]]) -> list[list[int]]:
        look_up, unknown = self._ids.get, repeat(_UNKNOWN)
        return [list(map(look_up, words, unknown)) for words in documents]

    def _count(self, rows: Ints, ids: Ints, height: int) -> Any:
        known = ids != _UNKNOWN
        cells = rows[known] << 32 | ids[known]
        if len(self.pairs):
            pair_rows, keys = self._pairs(rows, ids)
            # Searching in sorted order keeps the table in the processor's cache.
            order = np.argsort(keys)
            pair_rows, keys = pair_rows[order], keys[order]
            places = np.searchsorted(self.pairs, keys).clip(max=len(self.pairs) - 1)
            found = self.pairs[places] == keys
            cells = np.concatenate([cells, pair_rows[found] << 32 | (places[found] + len(self.words))])
        cells, counts = np.unique(cells, return_counts=True)
        starts = np.searchsorted(cells, np.arange(height + 1) << 32)
        return csr_array(
            (counts.astype(np.float32), cells.astype(np.int32), starts.astype(np.int32)),
            shape=(height, self.width),
        )

    def _pairs(self, rows: Ints, ids: Ints) -> tuple[Ints, Ints]:
        whole = (rows[:-1] == rows[1:]) & (ids[:-1] != _UNKNOWN) & (ids[1:] != _UNKNOWN)
        return rows[1:][whole], (ids[:-1] * len(self.words) + ids[1:])[whole]


def inverse_document_frequency(counts: Any) -> NDArray[np.float32]:
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.asarray(np.log((1 + counts.shape[0]) / (1 + holders)) + 1, dtype=np.float32)


def weigh(counts: Any, idf: NDArray[np.float32], *, sublinear: bool) -> Any:
    """Turn counts, in place, into rows of TF-IDF with unit length."""
    values = (np.log(counts.data) + 1 if sublinear else counts.data) * idf[counts.indices]
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    counts.data = (values / np.sqrt(np.bincount(rows, values * values))[rows]).astype(np.float32)
    return counts


def _flatten(ids: list[list[int]]) -> tuple[Ints, Ints]:
    """Each word's document, and its id."""
    rows = np.repeat(np.arange(len(ids)), list(map(len, ids)))
    return rows, np.fromiter(chain.from_iterable(ids), np.int64, len(rows))
