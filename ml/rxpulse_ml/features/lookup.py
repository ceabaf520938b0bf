"""Finding many words or integers at once, with array operations instead of a Python call for each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Keys = NDArray[np.uint64]

ABSENT = -1
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_STIR = np.uint64(0xD6E8FEB86659FD93)
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], dtype=np.uint64)


class KeyTable:
    """A hash table with open addressing, from distinct keys to their positions."""

    def __init__(self, keys: Keys) -> None:
        bits = (6 * len(keys) + 1).bit_length()
        self._shift, self._last = np.uint64(64 - bits), 2**bits - 1
        self._keys = np.append(keys, np.uint64(0))  # the appended one is what ABSENT reads
        self._slots = np.full(2**bits, ABSENT, dtype=np.int32)
        waiting, slots = np.arange(len(keys)), self._home(keys)
        while len(waiting):
            free = self._slots[slots] == ABSENT
            self._slots[slots[free]] = waiting[free]
            lost = self._slots[slots] != waiting
            waiting, slots = waiting[lost], (slots[lost] + 1) & self._last

    def find(self, keys: Keys) -> Ints:
        """Each key's position, or ABSENT."""
        slots = self._home(keys)
        found = self._slots.take(slots).astype(np.int64)
        waiting = np.flatnonzero((self._keys.take(found) != keys) & (found != ABSENT))
        slots = slots[waiting]
        while len(waiting):
            slots = (slots + 1) & self._last
            found[waiting] = tried = self._slots[slots]
            taken = (self._keys[tried] != keys[waiting]) & (tried != ABSENT)
            waiting, slots = waiting[taken], slots[taken]
        return found

    def _home(self, keys: Keys) -> Ints:
        return ((keys * _SCATTER) >> self._shift).view(np.int64)


def word_keys(lines: Sequence[bytes]) -> tuple[Ints, Keys]:
    """For each word between spaces, its line and a 64-bit hash of it."""
    joined = b" ".join([b"", *lines, b" " * 8])
    letters = np.frombuffer(joined, np.uint8) != ord(" ")
    edges = np.flatnonzero(letters[1:] != letters[:-1]) + 1
    starts = edges[::2]
    lengths = edges[1::2] - starts
    # Overlapping windows: element i is the eight bytes from position i on.
    eights = np.ndarray((len(joined) - 7,), "<u8", joined, strides=(1,))
    keys = eights[starts] & _FIRST_BYTES.take(lengths, mode="clip")
    longer, done = np.flatnonzero(lengths > 8), 8
    while len(longer):
        left, stirred = lengths[longer] - done, keys[longer] * _STIR
        following = eights[starts[longer] + done] & _FIRST_BYTES.take(left, mode="clip")
        keys[longer] = (stirred ^ stirred >> np.uint64(29)) * _SCATTER + following
        # Past this no vocabulary has a word, and a text without spaces must not take thousands of rounds.
        longer, done = longer[left > 8] if done < 120 else longer[:0], done + 8
    firsts = starts.searchsorted(np.cumsum([0, *map(len, lines)]) + np.arange(len(lines) + 1))
    return np.arange(len(lines)).repeat(firsts[1:] - firsts[:-1]), keys
