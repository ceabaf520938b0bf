"""Ratings in a file, and the scale they are on."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from rxpulse_services.core.questions import Answer, Question, choice
from rxpulse_services.records.cells import BadCellError, is_blank, shown

_RATING = re.compile(
    r"(?:[a-z][a-z ]{0,40}:? ?|\+|')?(\d{1,2}(?:[.,]\d+)?)(?:e\+0+)?"
    r"(?: ?(?:/|out of|of|von|sur|de|su) ?(5|10)(?:[.,]0+)?)?"
    r"(?: ?(?:stars?|sternen?|étoiles?|estrellas?|stelle)| ?[-–=(] ?[a-z][a-z ]{0,40}\)?)?"
)
_LABELLED = re.compile(r"(?!rat|star|score|overall|satisf|effect|ease)[a-z]")
_DRAWN = re.compile(r"([★⭐]{1,5})☆{0,4}")
# The usual five answers of a survey. Other wordings have no agreed place on a scale.
_ANSWERS = {
    f"{degree}{side}satisfied": stars if not side else 6 - stars
    for degree, stars in (("very ", 5), ("extremely ", 5), ("", 4), ("somewhat ", 4))
    for side in ("", "dis", "un")
} | {"neutral": 3, "neither satisfied nor dissatisfied": 3}
_SCALE_IN_HEADING = re.compile(r"(?:(?<!\d)[01] ?(?:-|–|_|to|bis|à|a) ?|out[ _]of[ _]|/)(\d{1,3})(?!\d)")
_ENOUGH_TO_SHOW_A_SCALE = 30


class Rating(NamedTuple):
    value: float
    scale: int | None  # if the cell states it

    @property
    def stars(self) -> int:
        return int(self.value + 0.5)


@lru_cache(maxsize=1024)
def _read(cell: str) -> Rating | None:
    if is_blank(cell):
        return None
    plain = " ".join(normalize("NFKC", cell).lower().replace("\ufe0f", "").split())
    if match := _RATING.fullmatch(plain):
        return Rating(float(match[1].replace(",", ".")), int(match[2]) if match[2] else None)
    if drawn := _DRAWN.fullmatch(plain):
        return Rating(len(drawn[1]), 5)
    if plain in _ANSWERS:
        return Rating(_ANSWERS[plain], 5)
    raise BadCellError(f"{shown(cell)} is not a number of stars")


def is_rating(cell: str) -> bool:
    """Whether a cell could be a rating on either scale. "Week 3" could not, though "Rating: 3" could."""
    with suppress(BadCellError):
        if len(cell) < 60 and (rating := _read(cell)):
            return 1 <= rating.value <= 10 and bool(rating.scale or not _LABELLED.match(cell.lower()))
    return False


def parse_rating(cell: str, scale: int | None) -> Rating | None:
    if (rating := _read(cell)) is None:
        return None
    if scale not in (5, 10):
        raise BadCellError("its scale is neither 5 nor 10")
    if not 1 <= rating.value <= scale or rating.scale not in (None, scale):
        raise BadCellError(f"{shown(cell)} is not on the file's scale of 1 to {scale}")
    return rating


def stated_scale(heading: str) -> int | None:
    """As in "Rating (1-10)"."""
    match = _SCALE_IN_HEADING.search(heading.lower())
    return int(match[1]) if match and int(match[1]) > 2 else None


def settle_scale(columns: Mapping[str, Counter[str]], usual: int | None) -> int | Question:
    """The scale that the columns, by their headings, state or show. `usual` is that of such columns."""
    stated = {scale for heading in columns if (scale := stated_scale(heading)) in (5, 10)}
    counts = {heading: Counter[int]() for heading in columns}
    for heading, cells in columns.items():
        for cell, count in cells.items():
            with suppress(BadCellError):
                if rating := _read(cell):
                    counts[heading][rating.stars] += count
                    stated |= {rating.scale} if rating.scale else set()
    if len(stated) > 1:
        return choice(
            "The ratings mix scales of 5 and 10; those on the other would be unknown.", "scale", "5", "10"
        )
    if stated:
        return stated.pop() or 5
    wide = [heading for heading, stars in counts.items() if _high(stars) > max(1, 0.1 * stars.total())]
    for heading, stars in counts.items():
        if wide and not _high(stars) and stars.total() >= _ENOUGH_TO_SHOW_A_SCALE:
            return Question(
                f"{wide[0]!r} seems to be out of 10, but {heading!r} out of 5.",
                (Answer("ignore", (heading,)), Answer("ignore", (wide[0],)), Answer("scale", ("10",))),
            )
    stars = sum(counts.values(), Counter[int]())
    # A stray 6 or 10 must not turn every five-star review neutral.
    if _high(stars) > 0.1 * stars.total() and (_high(stars) > 1 or usual != 5):
        return 10
    if usual or not stars:
        return usual or 5
    return choice("The ratings could be out of 5 or out of 10.", "scale", "5", "10")


def _high(stars: Counter[int]) -> int:
    return sum(stars[n] for n in range(6, 11))
