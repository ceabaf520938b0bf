"""Side effects in a text: where they stand, what they are, and whether the writer had them."""

from collections.abc import Collection
from itertools import accumulate
from typing import Literal, NamedTuple

from rxpulse_ml.side_effects.matcher import matcher
from rxpulse_ml.side_effects.words import pieces_of, words_of

Status = Literal["experienced", "denied", "relieved", "feared", "condition", "other_drug"]


class Mention(NamedTuple):
    start: int
    end: int
    concept: str
    status: Status


def extract(text: str, condition: str | None = None, drug_names: Collection[str] = ()) -> list[Mention]:
    """Mentions in reading order. Offsets index the text exactly as given."""
    pieces = pieces_of(text)
    words = words_of(pieces)
    ends = list(accumulate(map(len, pieces)))
    treated = {concept for _, _, concept in matcher().find(words_of(pieces_of(condition or "")))}
    mentions = []
    for start, end, concept in matcher().find(words):
        status: Status = "condition" if concept in treated else "experienced"
        if {"no", "not", "never", "without"}.intersection(words[max(start - 3, 0) : start]):
            status = "denied"
        mentions.append(Mention(ends[2 * start], ends[2 * end - 1], concept, status))
    return mentions
