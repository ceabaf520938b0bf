"""The blocks' arrays joined into arrays over all reviews, each when it is first used."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from math import prod
from mmap import ACCESS_COPY, mmap
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.features.arrays import Arrays
from rxpulse_services.db.blocks import BLOCK_SIZE
from rxpulse_services.facts.building import is_by_review, part_of

K = TypeVar("K")
V = TypeVar("V")

Fetch = Callable[[str], Iterable[tuple[int, Arrays]]]  # a part of each block, in order of their numbers


class Columns(dict[str, NDArray[Any]]):
    """The reviews of a block that is not fetched have zeros, and no links."""

    def __init__(self, size: int, fetch: Fetch, *, whole: bool = True) -> None:
        self.size, self._fetch, self._lock = size, fetch, Lock()
        self._zeros = np.zeros if whole else _untouched_zeros

    def __missing__(self, name: str) -> NDArray[Any]:
        with self._lock:
            if name not in self:
                join = self._spread if is_by_review(name) else self._chained
                self.update(join(self._fetch(part_of(name))))
        if name not in self:
            raise KeyError(name)
        return self[name]

    # In both, each block's array becomes a view of the whole, so nothing is held twice.
    def _spread(self, fetched: Iterable[tuple[int, Arrays]]) -> Arrays:
        whole = Arrays()
        for number, arrays in fetched:
            for name, own in arrays.items():
                if name not in whole:
                    whole[name] = self._zeros((self.size, *own.shape[1:]), own.dtype)
                place = whole[name][number * BLOCK_SIZE : (number + 1) * BLOCK_SIZE]
                place[:] = own
                arrays[name] = place
        return whole

    def _chained(self, fetched: Iterable[tuple[int, Arrays]]) -> Arrays:
        whole, parts = Arrays(), [arrays for _, arrays in fetched]
        for name in parts[0]:
            whole[name], start = np.concatenate([arrays[name] for arrays in parts]), 0
            for arrays in parts:
                arrays[name] = whole[name][start : (start := start + len(arrays[name]))]
        return whole


def _untouched_zeros(shape: tuple[int, ...], kind: np.dtype[Any]) -> NDArray[Any]:
    """They take memory only where they are written. NumPy's own come in pages of 2 MB."""
    return np.frombuffer(mmap(-1, prod(shape) * kind.itemsize, access=ACCESS_COPY), kind).reshape(shape)


def spliced(old: Arrays, new: Arrays, ids: Sequence[int]) -> Arrays:
    """A block's part, with what `new` holds for these reviews in place of its own."""
    if is_by_review(name := next(iter(old))):
        places, array = np.array(ids) % BLOCK_SIZE, old[name].copy()
        array[places] = new[name][places]
        return {name: array}
    reviews = next(name for name in old if name.endswith("review"))
    kept = ~np.isin(old[reviews], ids)
    joined = {name: np.concatenate([old[name][kept], new[name]]) for name in old}
    order = joined[reviews].argsort(kind="stable")
    return {name: array[order] for name, array in joined.items()}


class Lazy(Mapping[K, V]):
    """Its values come from a function, when they are asked for."""

    def __init__(self, keys: Collection[K], value_of: Callable[[K], V]) -> None:
        self._keys, self._value_of = keys, value_of

    def __getitem__(self, key: K) -> V:
        if key not in self._keys:
            raise KeyError(key)
        return self._value_of(key)

    def __iter__(self) -> Iterator[K]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
