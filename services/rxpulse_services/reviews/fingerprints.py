"""Hashes by which a text is recognised in another form. Stored values depend on every one of them."""

from itertools import combinations
from typing import Literal, NamedTuple

from rxpulse_ml.text.split import hash_normalised, normalise

# From this many letters on, two people do not write the same text by chance.
DISTINCTIVE_LENGTH = 60
_OPENING_LENGTH = 40
_JOINT = "\n\n"  # between the texts of several columns

# A distinctive text, a distinctive part of it, its or a part's opening, and a short text.
Kind = Literal["whole", "part", "opening", "short"]


class Form(NamedTuple):
    hash: int | None  # None without text
    distinctive: bool


NO_TEXT = Form(None, False)


def form_of(text: str) -> Form:
    letters = normalise(text)
    return Form(hash_normalised(letters), len(letters) >= DISTINCTIVE_LENGTH) if letters else NO_TEXT


def parts_of(text: str) -> list[str]:
    """What each column may have held, if the text was joined from several. Longest first."""
    if _JOINT not in text:
        return []
    pieces = text.split(_JOINT)
    cuts = [*range(len(pieces) + 1)]
    del cuts[6:-4]  # the work stays linear in the text
    runs = (_JOINT.join(pieces[start:end]) for start, end in combinations(cuts, 2))
    return sorted((run for run in runs if len(run) < len(text)), key=len, reverse=True)


def unrepaired(text: str) -> list[str]:
    """How the text was stored before page buttons and Excel's escapes were taken out."""
    return [f"{text} Read More Read Less", f"{text} Hide Full Comment", text.replace("\n", "_x000D_\n")]


def openings_of(text: str) -> set[int]:
    """These survive the cutting of a sample, and whatever stands at a text's end."""
    starts = (normalise(piece[:400]) for piece in (text, *text.split(_JOINT)[1:]))
    return {hash_normalised(start[:_OPENING_LENGTH]) for start in starts if len(start) >= _OPENING_LENGTH}


def fingerprints_of(text: str) -> set[tuple[int, Kind]]:
    """All that is kept of an erased text."""
    found: set[tuple[int, Kind]] = {(opening, "opening") for opening in openings_of(text)}
    if (whole := form_of(text)).hash is not None:
        found.add((whole.hash, "whole" if whole.distinctive else "short"))
    for part in map(form_of, parts_of(text)):
        if part.hash is not None and part.distinctive:
            found.add((part.hash, "part"))
    return found
