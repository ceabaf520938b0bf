"""A review as the network takes it: each word with the lexicon's hints, and a few words of context."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.story.lexicon.drugs import ReviewedDrug, drug_words, reviewed_drug
from rxpulse_ml.story.lexicon.indications import Indications, indications
from rxpulse_ml.story.lexicon.matcher import matcher
from rxpulse_ml.story.lexicon.speller import Speller
from rxpulse_ml.story.lexicon.words import pieces_of, words_of
from rxpulse_ml.story.outputs import Answer

PAD, UNKNOWN = 0, 1
PHRASE = 4  # words that the network's upper layer takes as one step
CONTEXT = 8
# The rows of `Inputs.rows`.
WORD, CONCEPT, MATCH, DRUG = range(4)
# A word opens or continues a known wording, of a concept that is unrelated, treated or related.
MATCH_HINTS = 7
# With no name given, the drug that a text names first is most often its subject.
_OWN, OTHER_DRUG, _NAMED_FIRST, _NAMED_LATER = range(1, 5)
DRUG_HINTS = 5


class Subject(NamedTuple):
    """What is known of a review apart from its text."""

    drug: ReviewedDrug
    indications: Indications
    words: tuple[str, ...]


class Inputs(NamedTuple):
    words: list[str]
    # Word i runs from edges[2 * i] to edges[2 * i + 1].
    edges: list[int]
    rows: NDArray[np.int32]
    context: NDArray[np.int32]


class Reading(NamedTuple):
    text: str
    subject: Subject
    inputs: Inputs
    answer: Answer


def subject_of(drug_names: Collection[str], condition: str | None) -> Subject:
    return _subject(frozenset(drug_names), condition or "")


@lru_cache(maxsize=16384)
def _subject(names: frozenset[str], condition: str) -> Subject:
    drug = reviewed_drug(names)
    telling = [word for word in words_of(pieces_of(condition)) if len(word) > 3]
    words = (*(drug.ingredients or sorted(drug.given))[:2], *telling)[:CONTEXT]
    return Subject(drug, indications(condition, drug.given.union(drug.ingredients)), words)


def stem(word: str) -> str:
    """What stands for a rare word. Misspellings mostly begin well."""
    return word[:4] + "~"


class Encoder:
    def __init__(self, words: Sequence[str], concepts: Sequence[str]) -> None:
        self._words = {word: number for number, word in enumerate(words, UNKNOWN + 1)}
        self._concepts = {concept: number for number, concept in enumerate(concepts, 1)}
        telling = matcher().words | drug_words().keys()
        self._known = telling.union(words)
        self._speller = Speller(word for word in words if word in telling)

    def encode(self, text: str, subject: Subject) -> Inputs:
        pieces = pieces_of(text)
        words = words_of(pieces)
        if not self._known.issuperset(words):
            words = [
                word if word in self._known or word in subject.drug.given else self._speller.respell(word)
                for word in words
            ]
        rows = np.zeros((4, (len(words) // PHRASE + 1) * PHRASE), np.int32)
        rows[WORD, : len(words)] = self._numbers(words)
        known = subject.indications
        for first, after, concept in matcher().find(words):
            role = 2 if concept in known.treated else 4 if concept in known.related else 0
            rows[CONCEPT, first:after] = self._concepts.get(concept, 0)
            rows[MATCH, first:after] = role + 2
            rows[MATCH, first] = role + 1
        _mark_drugs(words, subject.drug, rows)
        context = np.array([*self._numbers(subject.words), *[PAD] * CONTEXT][:CONTEXT], np.int32)
        return Inputs(words, list(accumulate(map(len, pieces))), rows, context)

    def _numbers(self, words: Sequence[str]) -> list[int]:
        number = self._words.get
        return [number(word) or number(stem(word), UNKNOWN) for word in words]


def _mark_drugs(words: list[str], drug: ReviewedDrug, rows: NDArray[np.int32]) -> None:
    known = drug_words()
    if not (named := (known.keys() & words) | drug.given.intersection(words)):
        return
    places = [place for place, word in enumerate(words) if word in named]
    for place in places:
        if drug.given:
            rows[DRUG, place] = _OWN if words[place] in drug.own else OTHER_DRUG
        else:
            first = known[words[place]] == known[words[places[0]]]
            rows[DRUG, place] = _NAMED_FIRST if first else _NAMED_LATER
