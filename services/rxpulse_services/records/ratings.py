"""Ratings in a file, and the scale they are on."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from unicodedata import normalize

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.records.cells import BadCellError, is_blank, shown

_RATING = re.compile(
    r"(?:[a-z][a-z ]{0,40}:? ?|\+|')?(\d{1,2})(?:[.,]0+)?(?:e\+0+)?"
    r"(?: ?(?:/|out of|of) ?(5|10)(?:[.,]0+)?)?(?: ?stars?)?"
)
_SCALE_IN_HEADING = re.compile(r"(?:1 ?(?:-|–|to) ?|out of |/)(5|10)\b")


@lru_cache(maxsize=1024)
def _read(cell: str) -> tuple[int, int | None] | None:
    """The stars, and the scale if the cell states it."""
    if is_blank(cell):
        return None
    if not (match := _RATING.fullmatch(" ".join(normalize("NFKC", cell).lower().split()))):
        raise BadCellError(f"{shown(cell)} is not a whole number of stars")
    return int(match[1]), int(match[2]) if match[2] else None


def parse_rating(cell: str, scale: int | None) -> int | None:
    if (rating := _read(cell)) is None:
        return None
    stars, stated = rating
    if scale not in (5, 10):
        raise BadCellError("its scale is neither 5 nor 10")
    if not 1 <= stars <= scale or stated not in (None, scale):
        raise BadCellError(f"{shown(cell)} is not on the file's scale of 1 to {scale}")
    return stars


def settle_scale(cells: Counter[str], headings: Sequence[str], usual: int | None) -> int:
    """The scale that the file states or shows. `usual` is that of the site whose columns it has."""
    stated = {int(scale) for heading in headings for scale in _SCALE_IN_HEADING.findall(heading.lower())}
    stars: Counter[int] = Counter()
    for cell, count in cells.items():
        with suppress(BadCellError):
            if rating := _read(cell):
                stars[rating[0]] += count
                stated |= {rating[1]} if rating[1] else set()
    if len(stated) > 1:
        raise InvalidInputError("The ratings mix scales of 5 and 10. Split the file, or choose with --scale.")
    if stated:
        return stated.pop()
    # A stray 6 or 10 must not turn every five-star review neutral.
    high = sum(stars[n] for n in range(6, 11))
    if high > 0.1 * stars.total() and (high > 1 or usual != 5):
        return 10
    if usual or not stars:
        return usual or 5
    raise InvalidInputError("The ratings could be out of 5 or out of 10. Add --scale 5 or --scale 10.")
