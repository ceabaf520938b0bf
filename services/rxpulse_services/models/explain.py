"""An answer with the sentences and words behind it."""

from operator import attrgetter

from typing_extensions import TypedDict

from rxpulse_ml.model import Model
from rxpulse_ml.progress import Progress, silent
from rxpulse_ml.recipes.explanation import WordEffect, word_effects
from rxpulse_ml.text.repair import printable
from rxpulse_ml.text.sentences import sentence_spans
from rxpulse_services.models.classify import Answer, AspectAnswer, answer_of, classify, classify_many

_MOST_WORDS = 8
# Weaker words than this share of the strongest are noise to a reader.
_WEAKEST_SHOWN = 0.15


class Span(TypedDict):
    """Offsets count Unicode code points of the text as it was sent."""

    start: int
    end: int
    text: str


class Sentence(Span, AspectAnswer):
    """What the model answers for this sentence alone."""


class Word(Span):
    """`weight` is how much the log-odds of the answer's label fall when the word is removed."""

    weight: float


class Explanation(TypedDict):
    """`words` moved the answer towards its label, and `words_against` away from it. Strongest first."""

    sentences: list[Sentence]
    words: list[Word]
    words_against: list[Word]


class ExplainedAnswer(Answer):
    explanation: Explanation


def explain(model: Model, text: str, progress: Progress = silent) -> ExplainedAnswer:
    answer = classify(model, text)
    spans = sentence_spans(text)
    results = classify_many(model, [text[start:end] for start, end in spans])
    sentences: list[Sentence] = [
        {**_span(text, *span), **next(iter(answer_of(result)["aspects"].values()))}
        for span, result in zip(spans, results, strict=True)
        if "error" not in result
    ]
    effects = word_effects(
        model.classifier, text, model.manifest.task.labels.index(answer["label"]), progress
    )
    effects.sort(key=attrgetter("weight"), reverse=True)
    floor = _WEAKEST_SHOWN * max((abs(effect.weight) for effect in effects), default=0)
    towards = [effect for effect in effects if effect.weight > 0]
    explanation: Explanation = {
        "sentences": sentences,
        "words": _words(text, [effect for effect in towards if effect.weight >= floor] or towards[:1]),
        "words_against": _words(text, [effect for effect in reversed(effects) if effect.weight < -floor]),
    }
    return {**answer, "explanation": explanation}


def _words(text: str, effects: list[WordEffect]) -> list[Word]:
    return [
        {**_span(text, start, end), "weight": round(weight, 4)}
        for start, end, weight in effects[:_MOST_WORDS]
    ]


def _span(text: str, start: int, end: int) -> Span:
    return {"start": start, "end": end, "text": printable(text[start:end])}
