"""Side effects in a text: where they stand, what they are, and whether the writer had them."""

from collections.abc import Collection, Iterator
from itertools import accumulate
from typing import NamedTuple

from rxpulse_ml.side_effects.context import features_of
from rxpulse_ml.side_effects.indications import Indications, indications
from rxpulse_ml.side_effects.matcher import matcher
from rxpulse_ml.side_effects.status import Features, Status, status_of
from rxpulse_ml.side_effects.words import pieces_of, words_of

__all__ = ["Mention", "Status", "candidates", "extract"]


class Mention(NamedTuple):
    start: int
    end: int
    concept: str
    status: Status


def extract(text: str, condition: str | None = None, drug_names: Collection[str] = ()) -> list[Mention]:
    """Mentions in reading order, without overlaps. Offsets index the text exactly as given.

    `condition` is the review's condition label; `drug_names` are the drug's ingredient and brands.
    """
    known = indications(condition or "", frozenset(drug_names))
    mentions = []
    for start, end, concept, features in candidates(text, known):
        status = status_of(features)
        if status == "experienced" and concept in known.treated:
            status = "condition"
        if status:
            mentions.append(Mention(start, end, concept, status))
    return mentions


def candidates(text: str, known: Indications) -> Iterator[tuple[int, int, str, Features]]:
    """Start, end, concept and context features of every wording that the vocabulary knows."""
    pieces = pieces_of(text)
    words = words_of(pieces)
    if matches := matcher().find(words):
        ends = list(accumulate(map(len, pieces)))
        for (first, after, concept), features in zip(
            matches, features_of(words, matches, known), strict=True
        ):
            yield ends[2 * first], ends[2 * after - 1], concept, features
