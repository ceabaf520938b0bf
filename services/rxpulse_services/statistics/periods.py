"""Calendar months, quarters and years, each as a number that counts from 1970."""

from datetime import date
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Interval = Literal["month", "quarter", "year"]

_MONTHS: dict[Interval, int] = {"month": 1, "quarter": 3, "year": 12}
_EPOCH = date(1970, 1, 1).toordinal()


def period_numbers(ordinals: Any, interval: Interval) -> NDArray[np.int64]:
    days = (np.asarray(ordinals, dtype=np.int64) - _EPOCH).astype("datetime64[D]")
    return np.asarray(days.astype("datetime64[M]").astype(np.int64) // _MONTHS[interval])


def period_bounds(number: int, interval: Interval) -> tuple[date, date]:
    """Its first and last day."""
    first = np.datetime64(number * _MONTHS[interval], "M")
    following = (first + _MONTHS[interval]).astype("datetime64[D]")
    return first.astype("datetime64[D]").item(), (following - 1).item()


def period_name(number: int, interval: Interval) -> str:
    year, month = divmod(1970 * 12 + number * _MONTHS[interval], 12)
    return {
        "month": f"{year:04}-{month + 1:02}",
        "quarter": f"{year:04}-Q{month // 3 + 1}",
        "year": f"{year:04}",
    }[interval]


def main_span(days: NDArray[Any]) -> tuple[int, int]:
    """The first and last day without the outermost hundredth on each side, which a stray date would set."""
    stray = len(days) // 100 or int(len(days) >= 20)
    ends = [stray, len(days) - 1 - stray]
    since, until = np.partition(days, ends)[ends].tolist()
    return since, until
