"""How far the texts that an answer rests on have been read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rxpulse_services.facts.building import STATUSES
from rxpulse_services.facts.snapshot import Facts
from rxpulse_services.reviews.selection import Selection

PROVISIONAL = "Texts that it rests on are still unread. `notice` says how many."


class Reading(NamedTuple):
    texts: int
    waiting: int

    @property
    def caution(self) -> str:
        """What a notice begins with."""
        read = f"{self.texts - self.waiting:,} of the {self.texts:,} texts behind this answer are read so far"
        return f"Provisional: {read}. " if self.waiting else ""


def reading_of_own(selections: Sequence[Selection], *, with_findings: bool = False) -> Reading:
    facts, filters = selections[0].facts, selections[0].filters
    # A filter on what is read would hide the texts that wait.
    ids = np.concatenate([(one.but_unread() if filters.uses_reading else one).ids for one in selections])
    statuses = facts["status"].take(ids)
    waiting = statuses == STATUSES.index("unscored")
    if with_findings or filters.uses_findings:
        waiting |= statuses.astype(np.bool_) & ~facts["read"].take(ids)
    return Reading(int(np.count_nonzero(statuses)), int(np.count_nonzero(waiting)))


def reading_of_all(facts: Facts) -> Reading:
    has_text = facts["status"].astype(np.bool_)
    return Reading(int(np.count_nonzero(has_text)), int(np.count_nonzero(has_text & ~facts["read"])))
