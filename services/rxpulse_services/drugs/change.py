"""Whether a share moves over time."""

from datetime import date
from math import erfc, sqrt
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from rxpulse_services.drugs.answers import Period
from rxpulse_services.statistics.differences import Difference
from rxpulse_services.statistics.periods import main_span
from rxpulse_services.statistics.shares import Z

_FEWEST_TESTED = 20
_SHORTEST_DAYS = 28


class ChangeTest(BaseModel):
    """A straight line through whether something holds of each review, against its day."""

    measure: ClassVar[str] = "The share"
    n: int
    period: Period = Field(description="Of the reviews, without a few stray ones at either end.")
    change: Difference = Field(description="In the share, along the line from end to end of `period`.")
    change_per_year: float = Field(description="The slope. Quote `change` where `period` is under a year.")
    low: float
    high: float
    p_value: float = Field(description="Cochran–Armitage, two-sided.")
    direction: Literal["rising", "falling", "no clear change"]

    @property
    def movement(self) -> str:
        """In words. A slope that was seen for less than a year is not stretched to one."""
        since, until = self.period.since, self.period.until
        yearly = Difference(difference=self.change_per_year, low=self.low, high=self.high)
        found, when = (
            (yearly, "a year") if (until - since).days >= 365 else (self.change, f"from {since} to {until}")
        )
        chance = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        return (
            f"{self.measure} moves {100 * found.difference:+z.1f} points {when} "
            f"({100 * found.low:+z.1f} to {100 * found.high:+z.1f}, {chance})"
        )


def change_test(days: NDArray[Any], holds: NDArray[np.bool_], fewest: int = 10) -> ChangeTest | None:
    """`fewest` must hold and not hold: of a rare finding, one report at an end would pass for a trend."""
    outcomes, days = holds[days != 0].astype(float), days[days != 0]
    if len(days) < _FEWEST_TESTED or min(outcomes.sum(), (1 - outcomes).sum()) < fewest:
        return None
    since, until = main_span(days)
    if until - since < _SHORTEST_DAYS:
        return None
    years = (days - days.mean()) / 365.25
    spread = (years * years).sum()
    slope = (years * outcomes).sum() / spread
    # The test's own variance, so the interval leaves out zero exactly when p is under 0.05.
    error = np.sqrt(outcomes.var() / spread)
    low, high = slope - Z * error, slope + Z * error
    change, least, most = (np.array([slope, low, high]) * (until - since) / 365.25).clip(-1, 1)
    return ChangeTest(
        n=len(days),
        period=Period(since=date.fromordinal(since), until=date.fromordinal(until)),
        change=Difference(difference=change, low=least, high=most),
        change_per_year=slope,
        low=low,
        high=high,
        p_value=erfc(abs(slope) / error / sqrt(2)),
        direction="rising" if low > 0 else "falling" if high < 0 else "no clear change",
    )
