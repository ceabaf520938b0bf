"""What the counts must show before a sentence may say it."""

from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from math import sqrt
from typing import NamedTuple

import numpy as np

from rxpulse_services.brief.profile import Profile
from rxpulse_services.drugs.change import ChangeTest
from rxpulse_services.drugs.tallies import Cohort, Tally
from rxpulse_services.statistics.differences import overlapping_difference, simultaneous_z
from rxpulse_services.statistics.shares import Z

FEW = 30  # a share of fewer reviews than this is not stated
HANDFUL = 10  # a finding in fewer reviews than this makes no headline
_LEAST_SHARE = 0.01


class Gap(NamedTuple):
    """A finding that one subject's reviews have more often than another's."""

    value: str
    higher: Profile
    lower: Profile
    at_least: float


def firm(tallies: Iterable[Tally]) -> list[Tally]:
    return [tally for tally in tallies if tally.reviews >= HANDFUL and tally.of >= FEW]


def notable(tally: Tally) -> bool:
    """Among many thousands of texts, misreadings alone exceed a handful."""
    return bool(firm([tally])) and (tally.share.low or 0) >= _LEAST_SHARE


def first_leads(ranked: Sequence[Tally]) -> bool:
    """McNemar's test against the runner-up, as if no review had both, which errs towards silence."""
    first, second = ranked[0].reviews, ranked[1].reviews if ranked[1:] else 0
    return first - second > Z * sqrt(first + second)


def moves(test: ChangeTest | None, tried: int = 1) -> bool:
    """`tried` is how many such tests were looked through."""
    return test is not None and test.n >= FEW and test.p_value < 0.05 / tried


def gaps(profiles: Sequence[Profile], kind: str, only: Collection[str] = ()) -> list[Gap] | None:
    """The clear differences, surest first, allowing for every pair and value tried. None if none could be."""
    cohorts = [(profile, read) for profile in profiles if len((read := profile.read(kind)).ids) >= FEW]
    sides = [(profile, read, read.findings(kind).counts()) for profile, read in cohorts]
    names = profiles[0].selection.facts.findings[kind].names
    trials = []
    for (one, first, a), (other, second, b) in combinations(sides, 2):
        shared = np.intersect1d(first.ids, second.ids, assume_unique=True)
        both = Cohort(first.facts, shared, "", {}).findings(kind).counts() if len(shared) else 0 * a
        sizes = len(first.ids) - len(shared), len(second.ids) - len(shared), len(shared)
        trials += [
            (names[code], one, other, np.array([a - both, b - both, both])[:, code].tolist(), sizes)
            for code in np.flatnonzero(np.maximum(a, b) >= HANDFUL).tolist()
            if not only or names[code] in only
        ]
    if not trials:
        return None
    found, z = [], simultaneous_z(len(trials))
    for value, one, other, counts, sizes in trials:
        difference = overlapping_difference(counts, sizes, z=z)
        if difference and difference.low > 0:
            found.append(Gap(value, one, other, difference.low))
        elif difference and difference.high < 0:
            found.append(Gap(value, other, one, -difference.high))
    return sorted(found, key=lambda gap: -gap.at_least)
