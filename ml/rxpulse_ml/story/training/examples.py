"""What the network should answer for a text, as arrays in the columns of `outputs`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.story import outputs as out
from rxpulse_ml.story.findings import COURSE_STATUSES, REASONS, STATUSES, TOPICS
from rxpulse_ml.story.inputs import CONCEPT, Inputs
from rxpulse_ml.story.training.labels import Labelled, Labels

UNKNOWN = -1  # in a column that stands alone; a group that is unknown holds zeros
# One more target column, for labels that say only that a word is no side effect or withdrawal symptom.
HARMLESS = out.WORD_COLUMNS
TOP_CONCEPTS = 4

_LONGEST_PHRASE = 5
# Where no label says which words show the course, attention is drawn to words that usually do.
_SHOWS = {
    "stopped": re.compile(
        "stop.*|quit.*|discontinu.*|switch.*|off|remov.*|again|wean.*|taper.*|finish.*|anymore|longer|took|done"
    ),
    "continuing": re.compile("continu.*|still|been|now|far|works|helps|take|taking|stick.*|started|use"),
}


class Example(NamedTuple):
    text: str
    inputs: Inputs
    words: NDArray[np.float16]
    # Each word's likeliest concepts, and their weights.
    concepts: NDArray[np.int16]
    concept_weights: NDArray[np.float16]
    whole: NDArray[np.float16]


def labelled_example(labelled: Labelled, inputs: Inputs, concepts: Sequence[str]) -> Example:
    """A text without a course teaches only its mentions."""
    labels, example = labelled.labels, _blank(labelled.review.text, inputs)
    if labels.course:
        _mark_course(example, labels)
    if not labels.whole:
        return example
    words = example.words[: len(inputs.words)]
    words[:, out.STATUS.start], words[:, out.OPENS] = 1, 0
    for start, end, concept, status in labels.mentions:
        places = _places(inputs, start, end)
        words[places, out.STATUS] = _one_of([None, *STATUSES], status)
        words[places[:1], out.OPENS] = 1
        example.concepts[places, 0] = [out.OTHER, *concepts].index(concept)
        example.concept_weights[places, 0] = 1
    if labels.course:
        example.whole[out.TEXT_TOPICS] = [any(span[2] == topic for span in labels.topics) for topic in TOPICS]
        words[:, out.TOPIC_CUES] = 0
        for start, end, topic in labels.topics:
            words[_places(inputs, start, end), out.TOPIC_CUES.start + TOPICS.index(topic)] = 1
        _mark_doses(example, labels)
    return example


def psytar_example(labelled: Labelled, inputs: Inputs) -> Example:
    """PsyTAR's spans are longer than ours and it knows fewer statuses, so only what is sure is taught."""
    example = _blank(labelled.review.text, inputs)
    example.words[: len(inputs.words), HARMLESS] = 1
    for start, end, _, status in labelled.labels.mentions:
        if status in ("experienced", "withdrawal"):
            places = _places(inputs, start, end)
            example.words[places, HARMLESS] = 0
            core = [place for place in places if inputs.rows[CONCEPT, place]]
            core = core or (places if len(places) <= _LONGEST_PHRASE else [])
            example.words[core, out.STATUS] = _one_of([None, *STATUSES], status)
    return example


def _mark_course(example: Example, labels: Labels) -> None:
    example.whole[out.COURSE] = _one_of(COURSE_STATUSES, labels.course)
    example.whole[out.STOP_REASONS] = [reason in labels.reasons for reason in REASONS]
    _mark_switches(example, labels)
    shows, words = _SHOWS.get(labels.course or ""), example.inputs.words
    marked = [place for span in labels.evidence for place in _places(example.inputs, *span)]
    usual = [place for place, word in enumerate(words) if shows and shows.fullmatch(word)]
    example.words[marked or usual, out.EVIDENCE] = 1


def _blank(text: str, inputs: Inputs) -> Example:
    length = inputs.rows.shape[1]
    words, whole = np.zeros((length, HARMLESS + 1), np.float16), np.zeros(out.TEXT_COLUMNS, np.float16)
    words[:, out.WORD_FLAGS] = whole[out.TEXT_FLAGS] = UNKNOWN
    concepts = np.zeros((length, TOP_CONCEPTS), np.int16)
    return Example(text, inputs, words, concepts, concepts.astype(np.float16), whole)


def _mark_switches(example: Example, labels: Labels) -> None:
    """A label quotes a name once, so the name's other places get the same answer."""
    words = example.inputs.words
    example.words[: len(words), out.SWITCH.start] = 1
    spans = [(way, span) for way in (1, 2) for span in (labels.switched_from, labels.switched_to)[way - 1]]
    for repeats in (True, False):
        for way, (start, end, _, reason) in spans:
            places = _places(example.inputs, start, end)
            if repeats:
                name = [words[place] for place in places]
                firsts = [first for first in range(len(words)) if words[first : first + len(name)] == name]
                places = [first + step for first in firsts for step in range(len(name))]
            example.words[places, out.SWITCH] = _one_of(range(3), way)
            example.words[places, out.SWITCH_REASON] = _one_of([None, *REASONS], reason) * (way == 1)


def _mark_doses(example: Example, labels: Labels) -> None:
    """The first number of each quotation. Its repeats may or may not be doses."""
    inputs = example.inputs
    written = [example.text[slice(*inputs.edges[2 * i : 2 * i + 2])] for i in range(len(inputs.words))]
    numbers = [[i for i in _places(inputs, *span) if inputs.words[i][0] == "0"] for span in labels.doses]
    quoted = {written[places[0]] for places in numbers if places}
    example.words[: len(written), out.DOSE] = [UNKNOWN if word in quoted else 0 for word in written]
    example.words[[places[0] for places in numbers if places], out.DOSE] = 1


def _places(inputs: Inputs, start: int, end: int) -> list[int]:
    """The words that a span touches."""
    after = min((bisect_left(inputs.edges, end) + 1) // 2, len(inputs.words))
    return list(range(bisect_right(inputs.edges, start) // 2, after))


def _one_of(choices: Sequence[object], chosen: object) -> NDArray[np.bool_]:
    return np.array([choice == chosen for choice in choices])
