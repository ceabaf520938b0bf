"""Why a model answered as it did, found by asking it again without each word. Works for every recipe."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from rxpulse_ml.progress import Progress, silent
from rxpulse_ml.recipes.base import Classifier
from rxpulse_ml.text.repair import clean_text
from rxpulse_ml.text.sentences import sentence_spans

_WORD = re.compile(r"(?<![&#\w])[^\W_]+(?:['’][^\W_]+)*|(?<=[&#])[^\W_]++(?!;)")  # not an HTML entity's name
# A longer text is taken a passage at a time, or the work would grow with the square of its length.
_PASSAGE_WORDS = 160
_ASKED_AT_ONCE = 256


class WordEffect(NamedTuple):
    start: int
    end: int
    weight: float  # how much the label's log-odds fall without the word


def word_effects(
    classifier: Classifier[Any], text: str, label: int, progress: Progress = silent
) -> list[WordEffect]:
    """For each word of a raw text, in order. `label` is a column of the model's first aspect."""
    passages = list(_passages(text))
    asked = (variant for start, end, words in passages for variant in _variants(text, start, end, words))
    chances: list[float] = []
    total = sum(len(words) + 1 for _, _, words in passages)
    while batch := list(islice(asked, _ASKED_AT_ONCE)):
        progress(len(chances) / total, "weighing words")
        chances += classifier.probabilities(batch)[:, 0, label].tolist()
    bounded = np.clip(chances, 1e-6, 1 - 1e-6)
    odds, effects = iter(np.log(bounded / (1 - bounded)).tolist()), []
    for _, _, words in passages:
        whole = next(odds)
        effects += [WordEffect(*word, whole - next(odds)) for word in words]
    return effects


def _variants(text: str, start: int, end: int, words: list[tuple[int, int]]) -> Iterator[str]:
    yield clean_text(text[start:end])
    for first, last in words:
        yield clean_text(text[start:first] + text[last:end])


def _passages(text: str) -> Iterator[tuple[int, int, list[tuple[int, int]]]]:
    """Runs of whole sentences where that is possible, each with its words."""
    start, words = 0, list[tuple[int, int]]()
    for first, last in sentence_spans(text):
        sentence = [word.span() for word in _WORD.finditer(text, first, last)]
        for offset in range(0, len(sentence), _PASSAGE_WORDS):
            run = sentence[offset : offset + _PASSAGE_WORDS]
            if len(words) + len(run) > _PASSAGE_WORDS:
                yield start, run[0][0], words
                start, words = run[0][0], []
            words += run
    yield start, len(text), words
