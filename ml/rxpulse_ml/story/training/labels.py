"""The model-made labels. They hold a text's hash and offsets, never the text.

Offsets count only ASCII letters and digits, so they survive any repair of spacing and punctuation.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from rxpulse_ml.story.findings import CourseStatus, Reason, Status, TopicName
from rxpulse_ml.story.training.corpus import Review

_COUNTED = re.compile("[A-Za-z0-9]")


class Labels(BaseModel):
    hash: int = 0
    whole: bool = True  # else only the course, its reasons and the switches were labelled
    course: CourseStatus | None = None
    reasons: list[Reason] = []
    mentions: list[tuple[int, int, str, Status]] = []
    # The third field is the other drug's ingredient.
    switched_from: list[tuple[int, int, str, Reason | None]] = []
    switched_to: list[tuple[int, int, str, Reason | None]] = []
    topics: list[tuple[int, int, TopicName]] = []
    doses: list[tuple[int, int]] = []
    evidence: list[tuple[int, int]] = []  # the words that show a stop, where they were marked


class Labelled(NamedTuple):
    """The offsets index the review's text."""

    review: Review
    labels: Labels


def read_labels(path: Path, corpus: Mapping[int, Review]) -> list[Labelled]:
    """The labelled reviews that the corpus holds."""
    stored = map(Labels.model_validate_json, path.read_text("utf-8").splitlines())
    return [_located(corpus[labels.hash], labels) for labels in stored if labels.hash in corpus]


def _located(review: Review, labels: Labels) -> Labelled:
    places = [letter.start() for letter in _COUNTED.finditer(review.text)]
    spans = {
        field: [(places[start], places[end - 1] + 1, *rest) for start, end, *rest in getattr(labels, field)]
        for field in ("mentions", "switched_from", "switched_to", "topics", "doses", "evidence")
    }
    return Labelled(review, labels.model_copy(update=spans))
