"""Counting words and word pairs with array operations."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rxpulse_ml.tokens import tokenise

_UNKNOWN = -1


class NgramCounter:
    """Columns are the words, then the pairs. A pair is held as `first * len(words) + second`, sorted."""

    def __init__(self, words: list[str], pairs: NDArray[np.int64]) -> None:
        self.words = words
        self.pairs = pairs
        self._ids = {word: index for index, word in enumerate(words)}

    @classmethod
    def learn(cls, texts: Sequence[str], min_texts: int) -> "NgramCounter":
        """Keep the n-grams that at least `min_texts` texts hold. Rarer ones could identify a writer."""
        no_pairs = np.empty(0, dtype=np.int64)
        every = cls(sorted({word for text in texts for word in tokenise(text)}), no_pairs)
        holders = np.bincount(every.count(texts).indices, minlength=len(every.words))
        words = cls([every.words[index] for index in np.flatnonzero(holders >= min_texts)], no_pairs)
        every = cls(words.words, np.unique(words._pairs(*words._word_ids(texts))[1]))
        holders = np.bincount(every.count(texts).indices, minlength=every.width)[len(every.words) :]
        return cls(every.words, every.pairs[holders >= min_texts])

    @property
    def width(self) -> int:
        return len(self.words) + len(self.pairs)

    def count(self, texts: Sequence[str]) -> Any:
        """A sparse matrix with a row of counts for each text."""
        rows, ids = self._word_ids(texts)
        pair_rows, keys = self._pairs(rows, ids)
        # Searching in sorted order keeps the table in the processor's cache.
        order = np.argsort(keys)
        pair_rows, keys = pair_rows[order], keys[order]
        places = np.searchsorted(self.pairs, keys)
        found = places < len(self.pairs)
        found[found] = self.pairs[places[found]] == keys[found]
        known = ids != _UNKNOWN
        cells = np.concatenate(
            [rows[known] << 32 | ids[known], pair_rows[found] << 32 | (places[found] + len(self.words))]
        )
        cells, counts = np.unique(cells, return_counts=True)
        starts = np.searchsorted(cells, np.arange(len(texts) + 1) << 32)
        return csr_array(
            (counts.astype(np.float32), cells.astype(np.int32), starts.astype(np.int32)),
            shape=(len(texts), self.width),
        )

    def _word_ids(self, texts: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        look_up, unknown = self._ids.get, repeat(_UNKNOWN)
        ids = [list(map(look_up, tokenise(text), unknown)) for text in texts]
        rows = np.repeat(np.arange(len(ids)), list(map(len, ids)))
        return rows, np.fromiter(chain.from_iterable(ids), np.int64, len(rows))

    def _pairs(
        self, rows: NDArray[np.int64], ids: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        whole = (rows[:-1] == rows[1:]) & (ids[:-1] != _UNKNOWN) & (ids[1:] != _UNKNOWN)
        return rows[1:][whole], (ids[:-1] * len(self.words) + ids[1:])[whole]
