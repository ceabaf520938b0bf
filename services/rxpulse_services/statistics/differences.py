"""The difference between two shares, with its 95% interval."""

from math import hypot, sqrt

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from rxpulse_services.statistics.shares import Share, Z, share_of


class Difference(BaseModel):
    """The first share less the second, from -1 to 1."""

    difference: float
    low: float
    high: float


class AdjustedDifference(Difference):
    """Within each condition that both drugs were rated for, then pooled."""

    conditions: int
    n: list[int]


def difference_of(first: Share, second: Share) -> Difference | None:
    """Newcombe's interval, which is built from the two shares' own."""
    a, a_low, a_high, b, b_low, b_high = (
        first.share,
        first.low,
        first.high,
        second.share,
        second.low,
        second.high,
    )
    if a is None or a_low is None or a_high is None or b is None or b_low is None or b_high is None:
        return None
    return Difference(
        difference=a - b, low=a - b - hypot(a - a_low, b_high - b), high=a - b + hypot(a_high - a, b - b_low)
    )


def adjusted_difference(first: NDArray[np.intp], second: NDArray[np.intp]) -> AdjustedDifference | None:
    """Mantel–Haenszel, from counts by stratum and label."""
    both = first.any(axis=1) & second.any(axis=1)
    if not both.any():
        return None
    (a, n), (b, m) = (
        (counts[both, -1].astype(float), counts[both].sum(axis=1)) for counts in (first, second)
    )
    total = n + m
    weight = (n * m / total).sum()
    pooled = ((a * m - b * n) / total).sum() / weight
    # Sato's variance holds for many small strata as well as for a few large ones.
    p = ((n * n * b - m * m * a + n * m * (m - n) / 2) / total**2).sum()
    q = ((a * (m - b) + b * (n - a)) / (2 * total)).sum()
    below = above = Z * sqrt(max(pooled * p + q, 0)) / weight
    # Where few reviews all agree, that variance is zero. The pooled counts then bound the interval.
    plain = difference_of(share_of(a.sum(), int(n.sum())), share_of(b.sum(), int(m.sum())))
    if plain and min(a.sum(), b.sum(), (n - a).sum(), (m - b).sum()) < 10:
        below, above = max(below, plain.difference - plain.low), max(above, plain.high - plain.difference)
    return AdjustedDifference(
        difference=pooled,
        low=max(pooled - below, -1),
        high=min(pooled + above, 1),
        conditions=int(both.sum()),
        n=[int(n.sum()), int(m.sum())],
    )
