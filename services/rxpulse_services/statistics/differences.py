"""The difference between two shares, with its interval."""

from collections.abc import Sequence
from math import hypot, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, computed_field

from rxpulse_services.statistics.shares import Share, Z, share_of


class Difference(BaseModel):
    """The first share less the second, from -1 to 1."""

    difference: float
    low: float
    high: float

    @computed_field(description="Whether the interval leaves out zero.")  # type: ignore[prop-decorator]
    @property
    def clear(self) -> bool:
        return not self.low <= 0 <= self.high


def simultaneous_z(intervals: int) -> float:
    """Bonferroni's: with this in place of 1.96, all the intervals hold together 95% of the time."""
    return NormalDist().inv_cdf(1 - 0.025 / intervals)


def difference_of(first: Share, second: Share) -> Difference | None:
    """Newcombe's interval, for shares of different reviews."""
    if first.share is None or second.share is None:
        return None
    return _weighted_sum([(1, first), (-1, second)])


def overlapping_difference(
    counts: Sequence[float], sizes: Sequence[int], model_error: float = 0, z: float = Z
) -> Difference | None:
    """From three separate parts: the first side's own reviews, the second's own, and those of both.

    Where both have none, this is Newcombe's interval.
    """
    n, m = sizes[0] + sizes[2], sizes[1] + sizes[2]
    if not (n and m):
        return None
    weights = sizes[0] / n, -sizes[1] / m, sizes[2] / n - sizes[2] / m
    shares = (share_of(count, size, model_error, z) for count, size in zip(counts, sizes, strict=True))
    return _weighted_sum(list(zip(weights, shares, strict=True)))


def pooled_difference(positive: NDArray[Any], sizes: NDArray[Any], z: float = Z) -> Difference:
    """Mantel–Haenszel. Rows are the parts of `overlapping_difference`; columns are strata with both sides."""
    (a, b), (n, m) = ((counts[:2] + counts[2]).astype(float) for counts in (positive, sizes))
    total = n + m
    weights = n * m / total
    pooled = ((a * m - b * n) / total).sum() / weights.sum()
    # Sato's variance holds for many small strata as well as for a few large ones.
    p = ((n * n * b - m * m * a + n * m * (m - n) / 2) / total**2).sum()
    q = ((a * (m - b) + b * (n - a)) / (2 * total)).sum()
    below = above = z * sqrt(max(pooled * p + q, 0)) / weights.sum()
    # Where few reviews all agree, that variance is zero. The pooled counts then bound the interval.
    plain = difference_of(share_of(a.sum(), int(n.sum()), z=z), share_of(b.sum(), int(m.sum()), z=z))
    if plain and min(a.sum(), b.sum(), (n - a).sum(), (m - b).sum()) < 10:
        below, above = max(below, plain.difference - plain.low), max(above, plain.high - plain.difference)
    # A review on both sides moves both alike, which takes its part of the variance away.
    apart = sqrt(np.average(1 - 2 * sizes[2] / total, weights=weights))
    return Difference(
        difference=pooled, low=max(pooled - apart * below, -1), high=min(pooled + apart * above, 1)
    )


def _weighted_sum(terms: Sequence[tuple[float, Share]]) -> Difference:
    """Of independent shares. Each side of the interval combines the shares' own sides in quadrature."""
    scaled = [
        sorted((weight * share.low, weight * share.share, weight * share.high))
        for weight, share in terms
        if share.share is not None and share.low is not None and share.high is not None
    ]
    total = sum(middle for _, middle, _ in scaled)
    return Difference(
        difference=total,
        low=total - hypot(*(middle - low for low, middle, _ in scaled)),
        high=total + hypot(*(high - middle for _, middle, high in scaled)),
    )
