"""Chooses a match's status with a logistic regression over its context."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from math import exp
from struct import Struct
from typing import Literal, get_args

from rxpulse_ml.side_effects.vocabulary import DATA

Status = Literal["experienced", "denied", "relieved", "feared", "condition", "other_drug"]
# Features by family. Each family has its own weights, so plain words can be looked up as they are.
Features = list[tuple[str, Collection[str]]]

# The last label is for words that only look like an effect, as in "this drug is a nightmare".
LABELS: tuple[Status | None, ...] = (*get_args(Status), None)
WEIGHTS = DATA / "weights.txt"
SCALE = 100  # weights are stored as whole hundredths
BIAS = "bias"  # the family and the name of the intercept

# Side effects get counted and quoted, so a doubtful one is better left out.
_SURE_ENOUGH = 0.6
_SCORES = Struct(f"<{len(LABELS)}I")
_LIFT = sum(1 << 31 << 32 * place for place in range(len(LABELS)))  # keeps every packed score above zero


def status_of(features: Features) -> Status | None:
    """None for a wording that is no effect at all, or too doubtful to count."""
    weights = _packed_weights()
    total = _LIFT + weights[BIAS][BIAS]
    for family, names in features:
        total = sum(filter(None, map(weights[family].get, names)), total)
    experienced, *others = _SCORES.unpack(total.to_bytes(_SCORES.size, "little"))
    best = max(others)
    if best >= experienced:
        return LABELS[1 + others.index(best)]
    probability = 1 / (1 + sum([exp((score - experienced) / SCALE) for score in others]))
    return "experienced" if probability >= _SURE_ENOUGH else None


@cache
def _packed_weights() -> dict[str, dict[str, int]]:
    """A feature's weights for all labels in one integer, 32 bits each, so that one addition adds them all."""
    weights: dict[str, dict[str, int]] = defaultdict(dict)
    for line in WEIGHTS.read_text("utf-8").splitlines()[1:]:
        family, name, *row = line.split("\t")
        weights[family][name] = sum(int(weight) << 32 * place for place, weight in enumerate(row))
    return weights
