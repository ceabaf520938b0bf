"""Whether a drug's reviews report a side effect more often than other drugs' do."""

from math import lgamma
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from rxpulse_services.statistics.shares import Z

_FALSE_DISCOVERY_RATE = 0.05
_FEWEST_REPORTS = 3
# Longer reviews mention more of everything, which alone can raise a ratio a little.
_LOWEST_RATIO = 1.5
_log_factorial = np.vectorize(lambda n: lgamma(n + 1), otypes=[float])


class Ratio(BaseModel):
    value: float
    low: float
    high: float


class Disproportionality(BaseModel):
    background_reviews: int = Field(description="Other drugs' reviews that report it.")
    prr: Ratio
    ror: Ratio
    ic: float
    ic025: float
    p_value: float = Field(description="Fisher's exact test, one-sided.")
    q_value: float = Field(description="Benjamini–Hochberg, over the whole vocabulary.")
    signal: bool = Field(description="3 reports or more, PRR of 1.5 or more, IC025 over 0 and q under 0.05.")


def excess_p(counts: Any, n: int, other_counts: Any, other_n: int) -> NDArray[np.float64]:
    """Fisher's one-sided p for each count, that the first share is the higher.

    It sums the hypergeometric distribution's nearer tail, since `scipy.stats` is slow to import.
    """
    a, c = (np.atleast_1d(cells).astype(float) for cells in (counts, other_counts))
    b, d = n - a, other_n - c
    above = a * d > b * c
    # The other tail starts one report lower. With the columns swapped, it too runs upwards.
    table = np.where(above, [a, b, c, d], [b + 1, a - 1, d - 1, c + 1])
    possible = (table >= 0).all(axis=0)
    a, b, c, d = table = table.clip(min=0)
    margins = _log_factorial(np.array([a + b, c + d, a + c, b + d])).sum(axis=0)
    first = np.exp(margins - _log_factorial(table).sum(axis=0) - _log_factorial(a + b + c + d))
    spread = np.sqrt((1 / (1 / (table + 1)).sum(axis=0)).max(initial=0))
    steps = np.arange(int(10 * spread) + 30)[:, None]
    ratios = (b - steps).clip(min=0) * (c - steps).clip(min=0) / ((a + steps + 1) * (d + steps + 1))
    tail = possible * first * (1 + ratios.cumprod(axis=0).sum(axis=0))
    return np.asarray(np.where(above, tail, 1 - tail).clip(0, 1))


def _q_values(p: NDArray[np.float64]) -> NDArray[np.float64]:
    """Benjamini and Hochberg's."""
    falling, q = np.argsort(-p), np.empty(len(p))
    q[falling] = np.minimum.accumulate(p[falling] * len(p) / np.arange(len(p), 0, -1))
    return q


def disproportionality(
    counts: NDArray[np.intp], n: int, background: NDArray[np.intp], background_n: int
) -> list[Disproportionality]:
    """For each concept, from how many of each side's reviews report it. Neither side may be empty."""
    from scipy.special import gammaincinv

    cells = np.array([counts, n - counts, background, background_n - background], dtype=float)
    a, b, c, d = cells + 0.5 * (cells == 0).any(axis=0)  # Haldane's correction keeps the ratios finite
    prr = _ratios(a / (a + b) / (c / (c + d)), 1 / a - 1 / (a + b) + 1 / c - 1 / (c + d))
    ror = _ratios(a * d / (b * c), 1 / a + 1 / b + 1 / c + 1 / d)
    expected = n * (counts + background) / (n + background_n) + 0.5
    ic, ic025 = np.log2((counts + 0.5) / expected), np.log2(gammaincinv(counts + 0.5, 0.025) / expected)
    p = excess_p(counts, n, background, background_n)
    q = _q_values(p)
    signal = (
        (counts >= _FEWEST_REPORTS) & (prr[:, 0] >= _LOWEST_RATIO) & (ic025 > 0) & (q < _FALSE_DISCOVERY_RATE)
    )
    rows = zip(*(column.tolist() for column in (background, prr, ror, ic, ic025, p, q, signal)), strict=True)
    return [
        Disproportionality.model_validate(
            dict(zip(Disproportionality.model_fields, (others, _named(prr), _named(ror), *rest), strict=True))
        )
        for others, prr, ror, *rest in rows
    ]


def _ratios(value: NDArray[Any], log_variance: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(value[:, None] * np.exp(np.outer(Z * np.sqrt(log_variance), [0, -1, 1])))


def _named(ratio: list[float]) -> dict[str, float]:
    return dict(zip(Ratio.model_fields, ratio, strict=True))
