"""Counting words and word pairs with array operations, and weighing them by TF-IDF."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.features.lookup import ABSENT, Ints, KeyTable, word_keys


class NgramCounter:
    """Columns are the words, then the pairs. A pair is held as `first * len(words) + second`, sorted."""

    def __init__(self, words: list[str], pairs: Ints | None = None) -> None:
        self.words = words
        self.pairs = np.empty(0, dtype=np.int64) if pairs is None else pairs
        self._word_table = KeyTable(word_keys([" ".join(words).encode()])[1])
        self._pair_table = KeyTable(self.pairs.astype(np.uint64))

    @classmethod
    def learn(
        cls,
        documents: Sequence[list[str]],
        min_texts: int,
        *,
        pairs: bool,
        most: int | None = None,
        most_pairs: int | None = None,
    ) -> tuple["NgramCounter", Any]:
        """Keep the `most` frequent n-grams that `min_texts` documents hold. Also returns their counts."""
        every = cls(sorted(set(chain.from_iterable(documents))))
        rows, ids = every._look_up(_lines(documents))
        if pairs:
            every = cls(every.words, np.setdiff1d(every._pairs(rows, ids), ABSENT))
        counts = every._count(rows, ids, len(documents))
        holders = np.bincount(counts.indices, minlength=every.width)
        if most_pairs:
            of_pairs = holders[len(every.words) :]
            of_pairs[np.argsort(-of_pairs, kind="stable")[most_pairs:]] = 0
        kept = np.flatnonzero(holders >= min_texts)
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
        return self.count_lines(_lines(documents))

    def count_lines(self, lines: Sequence[bytes]) -> Any:
        """The same, for documents given as words with spaces between."""
        return self._count(*self._look_up(lines), len(lines))

    def _look_up(self, lines: Sequence[bytes]) -> tuple[Ints, Ints]:
        """Each word's document, and its id."""
        rows, keys = word_keys(lines)
        return rows, self._word_table.find(keys)

    def _count(self, rows: Ints, ids: Ints, height: int) -> Any:
        # A cell is its row and column in one number. The narrower type sorts twice as fast.
        bits = self.width.bit_length()
        kind = np.int32 if height << bits < 2**31 else np.int64
        cells = (rows << bits | ids).astype(kind)
        if len(self.pairs):
            places = self._pair_table.find(self._pairs(rows, ids).view(np.uint64))
            found = np.flatnonzero(places != ABSENT)
            cells = np.concatenate(
                [cells, rows.take(found) << bits | places.take(found) + len(self.words)], dtype=kind
            )
        cells.sort()
        cells = cells[cells.searchsorted(0) :]  # an unknown word made its cell ABSENT
        changes = np.ones(len(cells) + 1, dtype=bool)
        changes[1:-1] = cells[1:] != cells[:-1]
        edges = np.flatnonzero(changes)
        counts, cells = (edges[1:] - edges[:-1]).astype(np.float32), cells.take(edges[:-1])
        starts = cells.searchsorted((np.arange(height + 1) << bits).astype(kind)).astype(np.int32)
        columns = (cells & (2**bits - 1)).astype(np.int32, copy=False)
        return csr_array((counts, columns, starts), shape=(height, self.width))

    def _pairs(self, rows: Ints, ids: Ints) -> Ints:
        """For each word but the last, its pair with the next, or ABSENT."""
        whole = (rows[:-1] == rows[1:]) & (ids[:-1] != ABSENT) & (ids[1:] != ABSENT)
        return np.where(whole, ids[:-1] * len(self.words) + ids[1:], ABSENT)


def inverse_document_frequency(counts: Any) -> NDArray[np.float32]:
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.asarray(np.log((1 + counts.shape[0]) / (1 + holders)) + 1, dtype=np.float32)


def weigh(counts: Any, idf: NDArray[np.float32], *, sublinear: bool) -> Any:
    """Turn counts, in place, into rows of TF-IDF with unit length."""
    values = (np.log(counts.data) + 1 if sublinear else counts.data) * idf.take(counts.indices)
    sizes = counts.indptr[1:] - counts.indptr[:-1]
    filled = sizes > 0
    norms = np.sqrt(np.add.reduceat(values * values, counts.indptr[:-1][filled]))
    counts.data = (values / norms.repeat(sizes[filled])).astype(np.float32, copy=False)
    return counts


def _lines(documents: Iterable[list[str]]) -> list[bytes]:
    return [" ".join(words).encode() for words in documents]
