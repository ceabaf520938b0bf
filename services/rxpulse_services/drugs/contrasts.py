"""How two subjects' reviews differ: as they stand, and with year and condition held equal."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from rxpulse_ml.labels import ASPECTS, LABELS, Aspect
from rxpulse_services.drugs.summaries import star_counts
from rxpulse_services.facts.building import STATUSES
from rxpulse_services.facts.snapshot import Facts, Ids
from rxpulse_services.statistics.differences import Difference, overlapping_difference, pooled_difference
from rxpulse_services.statistics.periods import main_span, period_numbers

Held = Literal["year", "condition"]

_POSITIVE = LABELS.index("positive")
_PARTS = 3  # the first side's own reviews, the second's own, and those of both


class Side(NamedTuple):
    name: str
    ids: Ids


class AdjustedDifference(Difference):
    """Within each year and condition in which both drugs were rated, then pooled."""

    held: list[Held] = Field(description="What is held equal: each of the two that any of the reviews state.")
    conditions: int
    years: int
    n: list[int] = Field(description="Each side's ratings in those years and conditions.")


class Contrast(BaseModel):
    """The positive share of `drug` less that of `against`. Null where either has no review to count."""

    drug: str
    against: str
    shared_reviews: int = Field(description="Those that count for both, as a brand's do for its ingredient.")
    overlap: float | None = Field(
        description="The share of one side's dated reviews that lie in the other's main period; the lesser."
    )
    ratings: dict[Aspect, Difference | None]
    adjusted: dict[Aspect, AdjustedDifference | None] = Field(
        description="`ratings`, with year and condition held equal."
    )
    text: dict[Aspect, Difference | None]


def contrast(facts: Facts, first: Side, second: Side, z: float) -> Contrast:
    """Intervals reach `z` standard errors."""
    shared = np.isin(first.ids, second.ids, assume_unique=True)
    own = second.ids[~np.isin(second.ids, first.ids[shared], assume_unique=True)]
    ids = np.concatenate([first.ids, own])
    parts = np.concatenate([2 * shared, np.ones(len(own), np.intp)])
    strata = _Strata(facts, ids)
    ratings, adjusted = {}, {}
    for aspect in ASPECTS:
        counts = star_counts(facts, ids, aspect, parts * strata.size + strata.codes, _PARTS * strata.size)
        positive, sizes = (cells.reshape(_PARTS, -1) for cells in (counts[:, _POSITIVE], counts.sum(axis=1)))
        ratings[aspect] = overlapping_difference(
            positive.sum(axis=1).tolist(), sizes.sum(axis=1).tolist(), z=z
        )
        adjusted[aspect] = strata.pooled(positive, sizes, z)
    return Contrast(
        drug=first.name,
        against=second.name,
        shared_reviews=int(shared.sum()),
        overlap=_overlap(facts["day"].take(first.ids), facts["day"].take(second.ids)),
        ratings=ratings,
        adjusted=adjusted,
        text=_text_differences(facts, ids, parts, z),
    )


class _Strata:
    """Reviews by year and condition."""

    def __init__(self, facts: Facts, ids: Ids) -> None:
        days, conditions = facts["day"].take(ids), facts["condition"].take(ids)
        years = np.where(days == 0, 0, 1970 + period_numbers(days, "year"))
        conditions = conditions.astype(np.int64) * facts.is_condition(conditions)
        cells, self.codes = np.unique(conditions << 16 | years, return_inverse=True)
        self.size = len(cells)
        # Zero stands for unknown, and two unknowns are not equal.
        values: Mapping[Held, NDArray[Any]] = {"year": cells & 0xFFFF, "condition": cells >> 16}
        self._held = {name: known for name, known in values.items() if known.any()}

    def pooled(self, positive: NDArray[Any], sizes: NDArray[Any], z: float) -> AdjustedDifference | None:
        sides = sizes[:2] + sizes[2]
        usable = np.all([*sides, *self._held.values()], axis=0)
        if not (self._held and usable.any()):
            return None
        distinct = {name: len(np.unique(values[usable])) for name, values in self._held.items()}
        found = pooled_difference(positive[:, usable], sizes[:, usable], z)
        return AdjustedDifference(
            difference=found.difference,
            low=found.low,
            high=found.high,
            held=list(self._held),
            conditions=distinct.get("condition", 0),
            years=distinct.get("year", 0),
            n=sides[:, usable].sum(axis=1).tolist(),
        )


def _text_differences(
    facts: Facts, ids: Ids, parts: NDArray[Any], z: float
) -> dict[Aspect, Difference | None]:
    scored = facts["status"].take(ids) == STATUSES.index("scored")
    sizes = np.bincount(parts[scored], minlength=_PARTS).tolist()
    chances = facts.chances(ids)[:, _POSITIVE :: len(LABELS)]
    errors = facts.model.share_error
    return {
        aspect: overlapping_difference(
            np.bincount(parts, column, _PARTS).tolist(), sizes, errors[aspect][_POSITIVE], z
        )
        if aspect in errors
        else None
        for aspect, column in zip(ASPECTS, chances.T, strict=True)
    }


def _overlap(first: NDArray[Any], second: NDArray[Any]) -> float | None:
    first, second = first[first != 0], second[second != 0]
    if not (len(first) and len(second)):
        return None
    spans = (first, main_span(second)), (second, main_span(first))
    return min(float(((since <= days) & (days <= until)).mean()) for days, (since, until) in spans)
