"""Texts as padded rows of word ids."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

PADDING, UNKNOWN_WORD, FIRST_WORD = 0, 1, 2
_CELLS_PER_BATCH = 8192


def pad(sequences: Sequence[list[int]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The ids, and each row's true length."""
    lengths = np.array([len(sequence) for sequence in sequences], dtype=np.int64)
    ids = np.full((len(sequences), lengths.max()), PADDING, dtype=np.int64)
    ids[np.arange(ids.shape[1]) < lengths[:, None]] = np.concatenate(sequences)
    return ids, lengths


def batches_by_length(sequences: Sequence[list[int]]) -> Iterator[list[int]]:
    """Row numbers in groups of similar length, so that little is padding and memory stays bounded."""
    batch: list[int] = []
    for row in sorted(range(len(sequences)), key=lambda row: len(sequences[row])):
        if batch and (len(batch) + 1) * len(sequences[row]) > _CELLS_PER_BATCH:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
