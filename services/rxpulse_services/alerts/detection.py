"""Whether a drug's newest reviews differ from earlier ones by more than daily looks find by chance."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.labels import LABELS
from rxpulse_services.facts.building import UNRATED
from rxpulse_services.statistics.disproportionality import excess_p

WINDOWS = (30, 120)  # days, up to the newest review
SENTIMENT = -1  # in place of a concept's code
# Far stricter than 0.05, since each is tested every day, and there are hundreds of side effects.
_SENTIMENT_P, _SIDE_EFFECT_P = 5e-5, 2e-6
_SMALLEST_FALL, _SMALLEST_RATIO = 0.1, 2
_BASELINE_DAYS, _BASELINE_REVIEWS, _FEWEST_EARLIER = 3 * 365, 200, 20


@dataclass(frozen=True)
class History:
    """One drug's dated reviews, oldest first."""

    days: NDArray[Any]
    labels: NDArray[Any]
    read: NDArray[np.bool_]
    mention_places: NDArray[Any]  # rising positions in the arrays above
    mention_concepts: NDArray[Any]
    norms: NDArray[Any]  # for each concept, its share of other drugs' reviews


class Shift(NamedTuple):
    subject: int  # a concept's code, or SENTIMENT
    since: int
    until: int
    hits: int  # positive reviews, or those that report the side effect
    n: int
    earlier_since: int
    earlier_hits: int
    earlier_n: int
    p_value: float


def find_shifts(history: History, end: int | None = None) -> dict[int, Shift]:
    """By subject, in the window that shows it most clearly. `end` leaves out the reviews from there on."""
    days = history.days[:end]
    shifts: list[Shift] = []
    for length in WINDOWS if len(days) else ():
        since, until = int(days[-1]) - length + 1, int(days[-1])
        middle = int(days.searchsorted(since))
        # The baseline is recent where it can be, so that a slow drift is not taken for news.
        reach = min(int(days.searchsorted(since - _BASELINE_DAYS)), max(middle - _BASELINE_REVIEWS, 0))
        start = int(days.searchsorted(days[reach]))
        recent, earlier = slice(middle, len(days)), slice(start, middle)
        for subject, count, n, earlier_count, earlier_n, p in (
            *_falls(history, recent, earlier),
            *_rises(history, recent, earlier),
        ):
            shifts.append(
                Shift(subject, since, until, count, n, int(days[start]), earlier_count, earlier_n, p)
            )
    return {shift.subject: shift for shift in sorted(shifts, key=lambda shift: -shift.p_value)}


_Found = list[tuple[int, int, int, int, int, float]]


def _falls(history: History, recent: slice, earlier: slice) -> _Found:
    (count, n), (before, earlier_n) = (
        (int((labels == LABELS.index("positive")).sum()), int((labels != UNRATED).sum()))
        for labels in (history.labels[recent], history.labels[earlier])
    )
    if not n or earlier_n < _FEWEST_EARLIER or before / earlier_n - count / n < _SMALLEST_FALL:
        return []
    p = excess_p(before, earlier_n, count, n).item()
    return [(SENTIMENT, count, n, before, earlier_n, p)] if p < _SENTIMENT_P else []


def _rises(history: History, recent: slice, earlier: slice) -> _Found:
    (counts, n), (before, earlier_n) = _reports(history, recent), _reports(history, earlier)
    if earlier_n < _FEWEST_EARLIER:
        return []
    usual = np.maximum(before / earlier_n, history.norms)
    raised = np.flatnonzero((counts >= 3) & (counts >= _SMALLEST_RATIO * n * usual))
    chances: Any = excess_p(counts[raised], n, before[raised], earlier_n) if len(raised) else []
    return [
        (int(code), int(counts[code]), n, int(before[code]), earlier_n, float(p))
        for code, p in zip(raised, chances, strict=True)
        if p < _SIDE_EFFECT_P
    ]


def _reports(history: History, span: slice) -> tuple[NDArray[np.intp], int]:
    first, last = history.mention_places.searchsorted([span.start, span.stop])
    return np.bincount(history.mention_concepts[first:last], minlength=len(history.norms)), int(
        history.read[span].sum()
    )
