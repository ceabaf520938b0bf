"""The sentiment and the story of texts that a caller sends. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, cast

from pydantic import Field
from typing_extensions import TypedDict

from rxpulse_ml.labels import LABELS
from rxpulse_ml.model import Model
from rxpulse_ml.side_effects.vocabulary import concepts
from rxpulse_ml.story import findings as read
from rxpulse_ml.text.repair import printable
from rxpulse_services.core.fields import MAX_NAME_LENGTH
from rxpulse_services.models.classify import Answer, Refusal, classify_many
from rxpulse_services.readers.base import Context
from rxpulse_services.readers.columns import finding_cells, finding_columns
from rxpulse_services.readers.story import READER, drug_written, findings_in, stories
from rxpulse_services.readers.versions import label_of


class Text(NamedTuple):
    """Knowing the drug and the condition helps to tell them from other drugs and from side effects."""

    text: str
    drug: str | None = None
    condition: str | None = None

    def context(self) -> Context:
        drug, condition = ((name or "")[:MAX_NAME_LENGTH].strip() for name in self[1:])
        return Context((drug_written(drug),) if drug else (), condition or None)


class Span(TypedDict):
    start: Annotated[int, Field(description="In Unicode code points of the text as it was sent.")]
    end: int
    text: str


class Mention(Span):
    concept: str
    body_system: str
    status: Annotated[read.Status, Field(description="Only `experienced` counts as a side effect.")]
    confidence: float


class Switch(Span):
    drug: Annotated[str, Field(description="The ingredient; or the name as written, if it is unknown.")]
    reason: Annotated[read.Reason | None, Field(description="Why an earlier drug was left.")]


class Course(Span):
    """The span is the sentence that shows it best."""

    status: read.CourseStatus
    reasons: list[read.Reason]
    switched_from: list[Switch]
    switched_to: list[Switch]


class Topic(Span):
    topic: read.TopicName
    confidence: float


class Dose(Span):
    amount: float
    unit: read.Unit | None


class Story(TypedDict):
    mentions: list[Mention]
    course: Course
    topics: list[Topic]
    doses: list[Dose]


class Analysis(Answer, Story):
    pass


Result = Analysis | Refusal


@dataclass(frozen=True)
class Analysed:
    text: str
    sentiment: Answer | Refusal
    story: read.Story | None

    @property
    def error(self) -> str | None:
        return cast(str | None, self.sentiment.get("error"))

    def result(self) -> Result:
        return cast(Result, {**self.sentiment, **(described(self.text, self.story) if self.story else {})})

    def sentiment_cells(self, model: Model) -> list[object]:
        if self.error:
            return [None] * len(sentiment_columns(model))
        aspects = cast(Answer, self.sentiment)["aspects"].values()
        return [cell for aspect in aspects for cell in (aspect["label"], *aspect["probabilities"].values())]


def analyse_texts(model: Model, texts: Sequence[Text]) -> list[Analysed]:
    """In order. A text that cannot be read fails alone."""
    written = [one.text for one in texts]
    answers = classify_many(model, written)
    usable = [None if "error" in answer else one for one, answer in zip(texts, answers, strict=True)]
    return [*map(Analysed, written, answers, stories_or_none(usable))]


def stories_or_none(texts: Sequence[Text | None]) -> list[read.Story | None]:
    given = [one for one in texts if one]
    found = iter(stories([one.text for one in given], [one.context() for one in given]))
    return [next(found) if one else None for one in texts]


def sentiment_columns(model: Model) -> dict[str, type]:
    parts: dict[str, type] = {"label": str, **dict.fromkeys(LABELS, float)}
    return {f"{aspect}_{part}": kind for aspect in model.manifest.aspects for part, kind in parts.items()}


def story_columns() -> dict[str, type]:
    return finding_columns() | {"reader": str}


def story_cells(text: str, story: read.Story | None) -> list[str | None]:
    if story is None:
        return [None] * len(story_columns())
    found = ((finding.kind, finding.value) for finding in findings_in(text, story))
    return [*finding_cells(found, [kind.name for kind in READER.kinds]), label_of()]


def story_of(text: Text) -> Story:
    return described(text.text, *stories([text.text], [text.context()]))


def described(text: str, story: read.Story) -> Story:
    def span(found: read.Mention | read.Switch | read.Course | read.Topic | read.Dose) -> Span:
        return {"start": found.start, "end": found.end, "text": printable(text[found.start : found.end])}

    def switches(found: Sequence[read.Switch]) -> list[Switch]:
        return [{**span(s), "drug": drug_written(text[s.start : s.end]), "reason": s.reason} for s in found]

    course = story.course
    return {
        "mentions": [
            {
                **span(m),
                "concept": m.concept,
                "body_system": concepts()[m.concept],
                "status": m.status,
                "confidence": round(m.confidence, 2),
            }
            for m in story.mentions
        ],
        "course": {
            "status": course.status,
            "reasons": list(course.reasons),
            "switched_from": switches(course.switched_from),
            "switched_to": switches(course.switched_to),
            **span(course),
        },
        "topics": [{**span(t), "topic": t.topic, "confidence": round(t.confidence, 2)} for t in story.topics],
        "doses": [{**span(d), "amount": d.amount, "unit": d.unit} for d in story.doses],
    }
