"""Whether a drug's newest reviews differ from earlier ones by more than daily looks find by chance."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.labels import LABELS
from rxpulse_services.facts.building import UNRATED
from rxpulse_services.statistics.disproportionality import excess_p

Concern = Literal["stopping", "cost", "supply"]
Subject = int | Concern  # a side effect's code, SENTIMENT or a concern

# The kind and the value of the finding that stands for each.
CONCERNS: dict[Concern, tuple[str, str]] = {
    "stopping": ("course", "stopped"),
    "cost": ("topic", "cost"),
    "supply": ("topic", "supply"),
}

WINDOWS = {30: 1, 120: 0.25}  # days up to the newest review, and that window's part of the levels below
SENTIMENT = -1
# Far stricter than 0.05, since each is tested every day, and there are hundreds of side effects.
# Together they keep within one false alarm in 100 drug-years.
_SENTIMENT_P, _CONCERN_P, _SIDE_EFFECT_P = 7e-5, 1e-5, 1e-6
_MOST_SURGE = 15
_SMALLEST_FALL, _CONCERN_RATIO, _SIDE_EFFECT_RATIO, _FEWEST_REPORTS = 0.1, 1.5, 2, 3
_BASELINE_DAYS, _BASELINE_REVIEWS, FEWEST_EARLIER = 3 * 365, 200, 20


class Reports(NamedTuple):
    """For each review of a history, whether it was read for a concern, and whether it reports it."""

    read: NDArray[np.bool_]
    reported: NDArray[np.bool_]


@dataclass(frozen=True)
class History:
    """One drug's dated reviews, oldest first."""

    days: NDArray[Any]
    labels: NDArray[Any]
    read: NDArray[np.bool_]
    mention_places: NDArray[Any]  # rising positions in the arrays above
    mention_concepts: NDArray[Any]
    norms: NDArray[Any]  # for each concept, its share of other drugs' reviews
    concerns: Mapping[Concern, Reports] = field(default_factory=dict)


class Evidence(NamedTuple):
    hits: int  # positive reviews, or those that report the subject
    n: int
    earlier_hits: int
    earlier_n: int
    p_value: float


class Shift(NamedTuple):
    since: int
    until: int
    earlier_since: int
    evidence: Evidence


_Found = Iterator[tuple[Subject, Evidence]]


def find_shifts(history: History, end: int | None = None) -> dict[Subject, Shift]:
    """By subject, in the window that shows it most clearly. `end` leaves out the reviews from there on."""
    days = history.days[:end]
    shifts: list[tuple[Subject, Shift]] = []
    for length, weight in WINDOWS.items() if len(days) else ():
        since, until = int(days[-1]) - length + 1, int(days[-1])
        middle = int(days.searchsorted(since))
        # The baseline is recent where it can be, so that a slow drift is not taken for news.
        reach = min(int(days.searchsorted(since - _BASELINE_DAYS)), max(middle - _BASELINE_REVIEWS, 0))
        start = int(days.searchsorted(days[reach]))
        spans = slice(middle, len(days)), slice(start, middle)
        # The allowance is spent evenly over reviews, not over days. A busy month, in which a change can be
        # seen, thus gets what the quiet ones leave.
        usual = (middle - start) * length / max(since - int(days[start]), 1)
        level = weight * min((len(days) - middle) / max(usual, 1), _MOST_SURGE)
        found = (shift for test in (_fall, _concerns, _side_effects) for shift in test(history, spans, level))
        shifts += [(subject, Shift(since, until, int(days[start]), seen)) for subject, seen in found]
    return dict(sorted(shifts, key=lambda entry: -entry[1].evidence.p_value))


def _fall(history: History, spans: tuple[slice, slice], level: float) -> _Found:
    (count, n), (before, earlier_n) = (
        (int((labels == LABELS.index("positive")).sum()), int((labels != UNRATED).sum()))
        for labels in (history.labels[span] for span in spans)
    )
    if n and earlier_n >= FEWEST_EARLIER and before / earlier_n - count / n >= _SMALLEST_FALL:
        p = excess_p(before, earlier_n, count, n).item()
        if p < level * _SENTIMENT_P:
            yield SENTIMENT, Evidence(count, n, before, earlier_n, p)


def _concerns(history: History, spans: tuple[slice, slice], level: float) -> _Found:
    for concern, (read, reported) in history.concerns.items():
        (count, n), (before, earlier_n) = ((int(reported[s].sum()), int(read[s].sum())) for s in spans)
        if earlier_n >= FEWEST_EARLIER and count >= max(
            _FEWEST_REPORTS, _CONCERN_RATIO * n * before / earlier_n
        ):
            p = excess_p(count, n, before, earlier_n).item()
            if p < level * _CONCERN_P:
                yield concern, Evidence(count, n, before, earlier_n, p)


def _side_effects(history: History, spans: tuple[slice, slice], level: float) -> _Found:
    (counts, n), (before, earlier_n) = (_reports(history, span) for span in spans)
    if earlier_n < FEWEST_EARLIER:
        return
    usual = np.maximum(before / earlier_n, history.norms)
    raised = np.flatnonzero((counts >= _FEWEST_REPORTS) & (counts >= _SIDE_EFFECT_RATIO * n * usual))
    chances: Any = excess_p(counts[raised], n, before[raised], earlier_n) if len(raised) else []
    for code, p in zip(raised.tolist(), chances, strict=True):
        if p < level * _SIDE_EFFECT_P:
            yield code, Evidence(int(counts[code]), n, int(before[code]), earlier_n, float(p))


def _reports(history: History, span: slice) -> tuple[NDArray[np.intp], int]:
    first, last = history.mention_places.searchsorted([span.start, span.stop])
    counts = np.bincount(history.mention_concepts[first:last], minlength=len(history.norms))
    return counts, int(history.read[span].sum())
