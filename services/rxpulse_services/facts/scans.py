"""Passes over arrays of codes and of rising review ids."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[Any]  # review ids, rising

_FITS_IN_CACHE = 2**16
_FEW_CODES = 8


def mask_of(ids: Ids, size: int) -> NDArray[np.bool_]:
    chosen = np.zeros(size, dtype=np.bool_)
    for piece in _pieces(ids):
        chosen[ids[piece].astype(np.intp, copy=False)] = True
    return chosen


def looked_up(table: NDArray[Any], codes: NDArray[Any]) -> NDArray[Any]:
    """`table[codes]`, in half the time."""
    if len(codes) <= _FITS_IN_CACHE:
        return table.take(codes, axis=0)
    values = np.empty((len(codes), *table.shape[1:]), table.dtype)
    for piece in _pieces(codes):
        values[piece] = table.take(codes[piece], axis=0)
    return values


def is_among(codes: NDArray[Any], wanted: Collection[int]) -> NDArray[np.bool_]:
    """No wanted code is negative, and -1 is the lowest of the others."""
    if len(wanted) <= _FEW_CODES:
        return np.isin(codes, np.array([*wanted], codes.dtype), kind="sort")  # which then only compares
    return looked_up(mask_of(np.array([*wanted]), max(codes.max(initial=0), *wanted) + 2), codes)


def counts_of(codes: NDArray[Any], size: int, chosen: NDArray[np.bool_] | None = None) -> NDArray[np.intp]:
    """How often each code stands, or stands in a chosen place."""
    counts = np.zeros(size, np.intp)
    for piece in _pieces(codes):
        counts += np.bincount(
            codes[piece] if chosen is None else codes[piece].compress(chosen[piece]), None, size
        )
    return counts


def kept(values: NDArray[Any], chosen: NDArray[Any]) -> NDArray[Any]:
    """`values[chosen]`, for a mask or positions, in half the time."""
    if chosen.dtype != np.bool_:
        return looked_up(values, chosen)
    found, start = np.empty(np.count_nonzero(chosen), values.dtype), 0
    for piece in _pieces(values):
        own = values[piece].compress(chosen[piece])
        found[start : (start := start + len(own))] = own
    return found


def keyed(values: NDArray[Any], ids: Ids) -> NDArray[np.int64]:
    """Numbers that order the ids by their values, and end in the id."""
    keys = looked_up(values, ids).astype(np.int64)
    keys <<= 32
    keys |= ids
    return keys


def once_each(rising: NDArray[Any]) -> NDArray[Any]:
    first = np.ones(len(rising), np.bool_)
    first[1:] = rising[1:] != rising[:-1]
    return kept(rising, first)


def places_of(ids: Ids, rising: Ids) -> NDArray[np.intp]:
    """Where each of the ids stands, as often as it does."""
    ids = ids.astype(rising.dtype, copy=False)  # or the longer array would be converted
    # A drug's reviews mostly arrive together, and a run of ids needs searching only at its ends.
    edges = np.ones(len(ids) + 1, np.bool_)
    edges[1:-1] = ids[1:] != ids[:-1] + 1
    starts = rising.searchsorted(ids[edges[:-1]])
    sizes = rising.searchsorted(ids[edges[1:]], side="right") - starts
    return np.asarray((starts - (sizes.cumsum() - sizes)).repeat(sizes) + np.arange(sizes.sum()))


def _pieces(array: NDArray[Any]) -> Iterator[slice]:
    """NumPy first widens indexes to 64 bits, which for a whole array costs more than the work itself."""
    return (slice(start, start + _FITS_IN_CACHE) for start in range(0, len(array), _FITS_IN_CACHE))
