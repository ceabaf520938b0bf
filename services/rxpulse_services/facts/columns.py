"""The blocks' arrays joined into arrays over all reviews, each when it is first used."""

from collections import Counter, defaultdict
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
from rxpulse_services.facts.scans import looked_up

K = TypeVar("K")
V = TypeVar("V")

Fetch = Callable[[str, Sequence[int]], Iterable[tuple[int, Arrays]]]  # a part of these blocks, in their order

_GATHERINGS = 2  # after so many, joining an array costs less than going through its blocks each time


class Columns(dict[str, NDArray[Any]]):
    """With `only`, the reviews of other blocks have zeros, and no links.

    `held` says that the fetched arrays stay in memory anyway.
    """

    def __init__(self, size: int, fetch: Fetch, only: Sequence[int] = (), *, held: bool = False) -> None:
        self.size, self._fetch, self._lock = size, fetch, Lock()
        self._numbers = only or range(size // BLOCK_SIZE)
        self._zeros = np.zeros if len(self._numbers) * BLOCK_SIZE == size else _untouched_zeros
        self.held = held
        self._gathered = Counter[str]()

    def __missing__(self, name: str) -> NDArray[Any]:
        with self._lock:
            if name not in self:
                self.join(part_of(name))
        if name not in self:
            raise KeyError(name)
        return self[name]

    def join(self, part: str) -> None:
        join = self._spread if is_by_review(part) else _chained if self.held else _streamed
        self.update(join(self._fetch(part, self._numbers)))

    def once(self, name: str) -> NDArray[Any]:
        """An array by review, for one use: it is kept only if that takes no more memory."""
        if self.held or name in self:
            return self[name]
        return self._spread(self._fetch(name, self._numbers))[name]

    def rows(self, name: str, ids: NDArray[Any]) -> NDArray[Any]:
        """`self[name][ids]`, at first without joining the array, which may be far larger."""
        self._gathered[name] += 1
        if name in self or self._gathered[name] > _GATHERINGS or len(ids) > self.size // 4:
            return looked_up(self[name], ids)
        order = ids.argsort(kind="stable")
        rising = ids.take(order)
        bounds = rising.searchsorted(np.arange(0, self.size + 1, BLOCK_SIZE, dtype=ids.dtype)).tolist()
        numbers = [n for n in self._numbers if bounds[n] < bounds[n + 1]] or self._numbers[:1]
        places, rows = rising % BLOCK_SIZE, None
        for number, arrays in self._fetch(name, numbers):
            own, piece = arrays[name], slice(bounds[number], bounds[number + 1])
            rows = np.zeros((len(ids), *own.shape[1:]), own.dtype) if rows is None else rows
            rows[order[piece]] = own.take(places[piece], axis=0)
        return np.asarray(rows)

    def _spread(self, fetched: Iterable[tuple[int, Arrays]]) -> Arrays:
        """Each block's array becomes a view of the whole, so nothing is held twice."""
        whole = Arrays()
        for number, arrays in fetched:
            for name, own in arrays.items():
                if name not in whole:
                    whole[name] = self._zeros((self.size, *own.shape[1:]), own.dtype)
                place = whole[name][number * BLOCK_SIZE : (number + 1) * BLOCK_SIZE]
                place[:] = own
                arrays[name] = place
        return whole


def _chained(fetched: Iterable[tuple[int, Arrays]]) -> Arrays:
    """Here too each block's array becomes a view."""
    whole, parts = Arrays(), [arrays for _, arrays in fetched]
    for name in parts[0]:
        whole[name], start = np.concatenate([arrays[name] for arrays in parts]), 0
        for arrays in parts:
            arrays[name] = whole[name][start : (start := start + len(arrays[name]))]
    return whole


def _streamed(fetched: Iterable[tuple[int, Arrays]]) -> Arrays:
    """The same arrays, without the blocks' own being in memory all at once."""
    contents = defaultdict[str, bytearray](bytearray)
    for _, arrays in fetched:
        for name, own in arrays.items():
            contents[name] += own.tobytes()
    return {name: np.frombuffer(content, arrays[name].dtype) for name, content in contents.items()}


def _untouched_zeros(shape: tuple[int, ...], kind: np.dtype[Any]) -> NDArray[Any]:
    """They take memory only where they are written. NumPy's own come in pages of 2 MB."""
    return np.frombuffer(mmap(-1, prod(shape) * kind.itemsize, access=ACCESS_COPY), kind).reshape(shape)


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
