"""The stored reviews' condition labels, sorted into conditions."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.names.conditions import (
    Condition,
    ConditionNames,
    clipped,
    condition_key,
    is_scrap,
    plain_label,
)
from rxpulse_services.names.ingredients import name_key
from rxpulse_services.records.vocabulary import UNKNOWN


class ConditionIndex:
    """A condition's code is its place in `conditions`. Code 0 is for none, as it is among the labels."""

    def __init__(self, labels: Sequence[str], names: ConditionNames) -> None:
        self.labels, self.names = list(labels), names
        self.conditions = [Condition(UNKNOWN)]
        self._codes = {condition_key(UNKNOWN): 0}
        self._unclipped = {clipped(label): label for label in self.labels if clipped(label) != label}
        self.of_label = np.array([*map(self._add, self.labels)], dtype=np.int32)

    def find(self, spelling: str) -> Condition | None:
        """Whether or not any review is for it."""
        code = self._codes.get(condition_key(self._unclipped.get(spelling, spelling)))
        return self.names.find(spelling) or (None if code is None else self.conditions[code])

    def code_of(self, name: str) -> int:
        return self._codes.get(condition_key(name), -1)

    def named(self, spelling: str) -> Condition:
        """The condition, if reviews are for it or for a narrower one."""
        found = self.find(spelling)
        if found is None or not self.within(found).any():
            raise NotFoundError(f"No review is for {spelling!r}.", self.resembling(spelling))
        return found

    def within(self, condition: Condition) -> NDArray[np.bool_]:
        """For each code, whether it is this condition or a narrower one."""
        chosen = np.array([condition.name in stored.broader for stored in self.conditions])
        return np.asarray(chosen | (np.arange(len(chosen)) == self.code_of(condition.name)))

    def labels_meant(self, spelling: str) -> NDArray[np.bool_]:
        """For each label, whether a filter by this spelling selects it.

        A name or synonym means the whole condition. A source's own wording means the reviews that bear it.
        """
        found = self.find(spelling)
        if found is None:
            if close := self.resembling(spelling):  # a count of nothing would pass for an answer
                raise NotFoundError(f"No review is for {spelling!r}.", close)
            return np.zeros(len(self.labels), dtype=np.bool_)
        if condition_key(spelling) not in map(condition_key, (found.name, *found.synonyms)):
            wanted = name_key(spelling)
            if (bearing := np.array([label == wanted for label in self._label_keys])).any():
                return bearing
        return self.within(found).take(self.of_label)

    def resembling(self, spelling: str) -> list[str]:
        """The names of conditions with reviews that it may be a misspelling of."""
        close = get_close_matches(
            condition_key(spelling), self._spellings, 8, 0.8 if len(spelling) > 4 else 0.75
        )
        return list(dict.fromkeys(self._spellings[key] for key in close))[:5]

    @cached_property
    def with_broader(self) -> list[Condition]:
        """Those that reviews are for, and those that they roll up to."""
        broader = filter(None, map(self.find, {name for own in self.conditions for name in own.broader}))
        return list({found.name: found for found in (*broader, *self.conditions[1:])}.values())

    @cached_property
    def _label_keys(self) -> list[str]:
        return [*map(name_key, self.labels)]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {condition_key(s): c.name for c in self.with_broader for s in (c.name, *c.synonyms, *c.labels)}

    def _add(self, label: str) -> int:
        found = self.names.find(label)
        if found is None and is_scrap(label):
            return 0
        found = found or Condition(plain_label(self._unclipped.get(label, label)))
        if (code := self._codes.setdefault(condition_key(found.name), len(self.conditions))) == len(
            self.conditions
        ):
            self.conditions.append(found)
        return code
