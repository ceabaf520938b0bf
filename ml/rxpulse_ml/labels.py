"""What is predicted, and how stars become classes."""

from dataclasses import dataclass
from typing import Literal, get_args

Aspect = Literal["satisfaction", "effectiveness", "ease_of_use"]
Label = Literal["negative", "neutral", "positive"]

ASPECTS: tuple[Aspect, ...] = get_args(Aspect)
LABELS: tuple[Label, ...] = get_args(Label)

CLASS_OF_STARS = (0, 0, 1, 2, 2)  # for 1 to 5 stars, the index into LABELS

_NEUTRAL_STARS = {5: (3, 3), 10: (5, 6)}


def label_of(stars: int, scale: int) -> Label:
    """The class of a rating on a 1–5 or 1–10 scale."""
    lowest, highest = _NEUTRAL_STARS[scale]
    return "negative" if stars < lowest else "positive" if stars > highest else "neutral"


def stars_of_five(stars: int, scale: int) -> int:
    """A rating on the 1–5 scale, in the same class as before."""
    return stars if scale == 5 else (stars + 1) // 2


@dataclass(frozen=True)
class Task:
    """The aspects a model answers for, and whether it knows the neutral class."""

    aspects: tuple[Aspect, ...] = ASPECTS
    classes: Literal[2, 3] = 3

    @property
    def labels(self) -> tuple[Label, ...]:
        return LABELS if self.classes == 3 else ("negative", "positive")
