"""Shares with their 95% intervals."""

from collections.abc import Sequence
from math import hypot, sqrt
from statistics import NormalDist

from pydantic import BaseModel

from rxpulse_ml.labels import LABELS

Z = NormalDist().inv_cdf(0.975)


class Share(BaseModel):
    """From 0 to 1. All three are null when nothing was counted."""

    share: float | None = None
    low: float | None = None
    high: float | None = None


class Shares(BaseModel):
    n: int
    positive: Share
    neutral: Share
    negative: Share


def share_of(count: float, n: int, model_error: float = 0) -> Share:
    """Wilson's interval, each side widened in quadrature by an error that does not shrink with n."""
    if not n:
        return Share()
    share = min(count / n, 1)
    centre = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * sqrt(share * (1 - share) / n + Z**2 / (4 * n * n)) / (1 + Z**2 / n)
    low = share - hypot(share - (centre - half), Z * model_error)
    high = share + hypot(centre + half - share, Z * model_error)
    return Share(share=share, low=max(low, 0), high=min(high, 1))


def shares_of(counts: Sequence[float], n: int, model_errors: Sequence[float] = (0, 0, 0)) -> Shares:
    """Counts and errors come in the order of LABELS."""
    by_label = zip(LABELS, counts, model_errors, strict=True)
    return Shares(n=n, **{label: share_of(count, n, error) for label, count, error in by_label})
