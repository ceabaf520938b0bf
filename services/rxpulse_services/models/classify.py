"""Classifying texts with a registered model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypedDict

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.labels import LABELS, Aspect, Label
from rxpulse_ml.model import Model
from rxpulse_ml.text.language import is_foreign
from rxpulse_ml.text.repair import MAX_TEXT_LENGTH, clean_text, has_words
from rxpulse_services.models.opinion import holds_no_opinion

_NO_WORDS = "The text holds no English words. Send the review's text."
_FOREIGN = "The text does not seem to be in English, and the models read only English. Translate it first."
_NO_OPINION = "The text holds no opinion: it is a placeholder, or has no known words. Send the review's text."
_TOO_LONG = f"The text is longer than {MAX_TEXT_LENGTH:,} characters. Shorten or split it."
_LABELS = np.array(LABELS, dtype=object)


class Probabilities(TypedDict):
    negative: float
    neutral: float
    positive: float


class AspectAnswer(TypedDict):
    label: Label
    probabilities: Probabilities


class Answer(AspectAnswer):
    """The top level is satisfaction, or the first aspect that the model knows."""

    aspects: dict[Aspect, AspectAnswer]
    model: str
    id: NotRequired[str | int]


class Refusal(TypedDict):
    error: str
    id: NotRequired[str | int]


@dataclass(frozen=True)
class Scored:
    errors: list[str | None]  # for each text
    probabilities: NDArray[np.float64]  # for each text without an error: by aspect, then by LABELS


def read_text(text: str) -> tuple[str, str | None]:
    """The cleaned text, and the reason if no model can answer for it."""
    if len(text) > MAX_TEXT_LENGTH:
        return "", _TOO_LONG
    text = clean_text(text)
    if not has_words(text):
        return text, _NO_WORDS
    return text, _FOREIGN if is_foreign(text) else _NO_OPINION if holds_no_opinion(text) else None


def score_texts(model: Model, texts: Sequence[str]) -> Scored:
    """The one path from raw text to probabilities, whichever interface asks."""
    read = list(map(read_text, texts))
    errors, usable = [error for _, error in read], [cleaned for cleaned, error in read if not error]
    manifest = model.manifest
    probabilities = np.zeros((len(usable), len(manifest.aspects), len(LABELS)))
    if usable:
        # A binary model leaves the neutral column at zero.
        probabilities[:, :, :: 1 if manifest.classes == 3 else 2] = model.classifier.probabilities(usable)
    return Scored(errors, probabilities.round(7))


def classify_many(model: Model, texts: Sequence[str]) -> list[Answer | Refusal]:
    scored, names = score_texts(model, texts), model.manifest.aspects
    # Column by column, since with a linear model the answers' containers cost as much as the scoring.
    by_aspect = [_answers(chances) for chances in scored.probabilities.transpose(1, 2, 0)]
    every: list[dict[Aspect, AspectAnswer]] = [{names[0]: top} for top in by_aspect[0]]
    for name, column in zip(names[1:], by_aspect[1:], strict=True):
        for aspects, answer in zip(every, column, strict=True):
            aspects[name] = answer
    version = model.version
    answers: list[Answer | Refusal] = [
        {"label": top["label"], "probabilities": top["probabilities"], "aspects": aspects, "model": version}
        for top, aspects in zip(by_aspect[0], every, strict=True)
    ]
    if len(answers) == len(texts):
        return answers
    waiting = iter(answers)
    return [{"error": error} if error else next(waiting) for error in scored.errors]


def labels_of(chances: NDArray[np.float64]) -> list[Label]:
    """The likeliest label of each column."""
    labels: list[Label] = _LABELS[chances.argmax(axis=0)].tolist()
    return labels


def _answers(chances: NDArray[np.float64]) -> list[AspectAnswer]:
    return [
        {"label": label, "probabilities": {"negative": negative, "neutral": neutral, "positive": positive}}
        for label, negative, neutral, positive in zip(labels_of(chances), *chances.tolist(), strict=True)
    ]


def classify(model: Model, text: str) -> Answer:
    return answer_of(*classify_many(model, [text]))


def answer_of(result: Answer | Refusal) -> Answer:
    """For a single text, a refusal is an error."""
    if "error" in result:
        raise InvalidInputError(result["error"])  # type: ignore[typeddict-item]
    return result
