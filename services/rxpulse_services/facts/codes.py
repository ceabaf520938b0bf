"""Numbers for the values that blocks name, the same in every block."""

from collections.abc import Iterable
from itertools import count

import numpy as np

from rxpulse_ml.features.arrays import Arrays
from rxpulse_services.facts.building import TRAITS, Part
from rxpulse_services.facts.conditions import ConditionIndex
from rxpulse_services.names.conditions import ConditionNames
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.readers.catalog import kinds
from rxpulse_services.records.vocabulary import UNKNOWN


class Codes:
    """Numbers the values of a trait, whatever their case. It only grows, so old snapshots stay valid."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = [UNKNOWN]
        self._codes = {UNKNOWN: 0}
        self._spelled: dict[str | None, int] = {None: 0}
        for name in names:
            self.add(name)

    def find(self, name: str) -> int:
        """-1 if no review has it."""
        return self._codes.get(name_key(name), -1)

    def add(self, name: str | None) -> int:
        if name not in self._spelled and name is not None:
            if self.find(name) < 0:
                self.names.append(name)
                self._codes[name_key(name)] = len(self.names) - 1
            self._spelled[name] = self.find(name)
        return self._spelled[name]


class _Numbering(dict[str, int]):
    def __missing__(self, word: str) -> int:
        return self.setdefault(word, len(self))


class Codebook:
    """It too only grows. It knows the values of the parts that have been recoded."""

    def __init__(self) -> None:
        self.traits: dict[str, Codes] = {trait: Codes() for trait in TRAITS}
        self._words: dict[str, dict[str, int]] = {}
        self._conditions: ConditionIndex | None = None

    def conditions(self, names: ConditionNames) -> ConditionIndex:
        """Made anew only for a new label or correction."""
        index, labels = self._conditions, self.traits["condition"].names
        if index is None or (len(index.labels), index.names) != (len(labels), names):
            index = self._conditions = ConditionIndex(labels, names)
        return index

    def codes_of(self, array: str) -> dict[str, int]:
        """For an array of findings or kept fields. A kind's known values come first, in their own order."""
        if array not in self._words:
            kind, _, part = array.partition(".")
            known = [""] if part == "detail" else kinds()[kind].values() if kind in kinds() else ()
            self._words.setdefault(array, _Numbering(zip(known, count())))
        return self._words[array]

    def recoded(self, part: Part) -> Arrays:
        arrays = dict(part.arrays)
        for name, words in part.words.items():
            if name in self.traits:
                kind = np.int32 if name in ("condition", "source") else np.int16  # those two are free text
                shared = np.array([*map(self.traits[name].add, words)], kind)
            else:
                shared = np.array([*map(self.codes_of(name).__getitem__, words)], arrays[name].dtype)
            arrays[name] = shared.take(arrays[name])
        return arrays
