"""Shares with their 95% intervals."""

from collections.abc import Sequence
from math import hypot, sqrt
from statistics import NormalDist

from pydantic import BaseModel

from rxpulse_ml.labels import LABELS

Z = NormalDist().inv_cdf(0.975)
# A model that misses a drug's own leaning is off by this much: about half of what real drugs' shares vary.
_UNMEASURED_ERROR = 0.1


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


def share_of(count: float, n: int, model_error: float = 0, z: float = Z) -> Share:
    """Wilson's interval, each side widened in quadrature by an error that does not shrink with n."""
    if not n:
        return Share()
    share = min(count / n, 1)
    centre = (share + z**2 / (2 * n)) / (1 + z**2 / n)
    half = z * sqrt(share * (1 - share) / n + z**2 / (4 * n * n)) / (1 + z**2 / n)
    low = share - hypot(share - (centre - half), z * model_error)
    high = share + hypot(centre + half - share, z * model_error)
    return Share(share=share, low=max(low, 0), high=min(high, 1))


def model_errors(measured: Sequence[float], tested: int) -> list[float]:
    """The error to allow for each label, given what a test on so many texts measured.

    A test cannot see a bias smaller than its own noise, nor any without several texts of several drugs.
    So a result within that noise shows that the error went unmeasured, not that it is small.
    """
    noise = 1 / sqrt(tested)  # twice the largest standard error that a share of them can have
    floor = noise if max(measured) > noise else max(noise, _UNMEASURED_ERROR)
    return [max(error, floor) for error in measured]


def shares_of(counts: Sequence[float], n: int, errors: Sequence[float] = (0, 0, 0)) -> Shares:
    """Counts and errors come in the order of LABELS."""
    by_label = zip(LABELS, counts, errors, strict=True)
    return Shares(n=n, **{label: share_of(count, n, error) for label, count, error in by_label})
