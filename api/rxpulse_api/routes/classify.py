"""Classifying one text or a batch."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Request, Response
from pydantic import ConfigDict, Field, StrictInt, StrictStr
from pydantic_core import to_json
from typing_extensions import TypedDict

from rxpulse_api.batching import MAX_WAITING_TEXTS
from rxpulse_api.policy import MB, Policy
from rxpulse_api.workroom import Workroom
from rxpulse_ml.model import Model
from rxpulse_ml.progress import Progress
from rxpulse_ml.text.repair import MAX_TEXT_LENGTH
from rxpulse_services.core.fields import Name, Strict
from rxpulse_services.models import classify as service
from rxpulse_services.models.explain import ExplainedAnswer, explain
from rxpulse_services.models.loading import LoadedModels

MAX_ITEMS = 1000
_CHARACTERS_AT_ONCE = 1_000_000  # of a batch, between two looks at whether its caller still waits

# An explanation asks the model once for each word, so five of the longest texts are many seconds of work.
_explanations = Workroom("explanations", 5 * MAX_TEXT_LENGTH)
_batches = Workroom("batches", 2 * MAX_ITEMS * MAX_TEXT_LENGTH)

T = TypeVar("T")
R = TypeVar("R")

router = APIRouter(tags=["classify"])

ModelName = Annotated[Name | None, Field(description="An alias or a version; by default `production`.")]


class ClassifyRequest(Strict):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"text": "It cleared my migraines in a week, with no side effects."}]}
    )

    text: str = Field(description=f"Up to {MAX_TEXT_LENGTH:,} characters, read whole.")
    model: ModelName = None
    explain: bool = Field(
        False, description="Add the sentiment of each sentence, and the words that moved the answer."
    )


class Item(TypedDict):
    id: Annotated[StrictStr, Field(max_length=1000)] | StrictInt
    text: str | None


class BatchRequest(Strict):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "items": [
                        {"id": "a", "text": "My blood pressure is finally under control."},
                        {"id": "b", "text": "A dry cough kept me up every night, so I stopped."},
                    ]
                }
            ]
        }
    )

    items: list[Item] = Field(max_length=MAX_ITEMS)
    model: ModelName = None


class BatchAnswer(TypedDict):
    model: str
    results: list[service.Answer | service.Refusal]


@router.post("/classify", response_model=ExplainedAnswer | service.Answer)
@Policy("read", own_line=MAX_WAITING_TEXTS)  # a stuck database must not crowd these out
async def classify(body: ClassifyRequest, request: Request) -> Response:
    """The sentiment of one review, for each aspect that the model knows."""
    model = await model_for(request, body.model)
    if body.explain:
        answer: service.Answer = await explained(request, model, body.text)
    else:
        answer = service.answer_of(await request.app.state.batcher.classify(model, body.text))
    request.app.state.counters.count_labels(model.version, [(answer["label"], 1)])
    return as_json(answer)


@router.post("/batch-score", response_model=BatchAnswer)
@Policy("read", body_bytes=64 * MB)  # 1,000 texts of 20,000 characters, with room for escapes
async def batch_score(body: BatchRequest, request: Request) -> Response:
    """Up to 1,000 reviews, answered in order by one version. A text that cannot be read fails alone."""
    model = await model_for(request, body.model)
    texts = [item["text"] or "" for item in body.items]
    results = await in_parts(request, texts, sum(map(len, texts)), partial(service.classify_many, model))
    for item, result in zip(body.items, results, strict=True):
        result["id"] = item["id"]
    labels = Counter(result.get("label", "refused") for result in results)
    request.app.state.counters.count_labels(model.version, labels.items())
    return as_json({"model": model.version, "results": results})


async def model_for(request: Request, name: str | None = None) -> Model:
    models: LoadedModels = request.app.state.models
    # Not the routes' own threads, which a stuck database may have used up.
    return models.at_hand(name) or await asyncio.to_thread(models.get, name)


async def explained(request: Request, model: Model, text: str) -> ExplainedAnswer:
    # A text over the limit is no work, and its caller should hear why it is refused.
    characters = len(text) if len(text) <= MAX_TEXT_LENGTH else 0
    return await _explanations.run(request, characters, partial(explain, model, text))


async def in_parts(
    request: Request, items: list[T], characters: int, work: Callable[[list[T]], Iterable[R]]
) -> list[R]:
    """A batch's results, worked out only for as long as its caller waits."""
    size = max(1, len(items) * _CHARACTERS_AT_ONCE // (characters + 1))

    def run(progress: Progress) -> list[R]:
        results: list[R] = []
        for start in range(0, len(items), size):
            progress(start / len(items), "reading")
            results += work(items[start : start + size])
        return results

    return await _batches.run(request, characters, run)


def as_json(answer: Any) -> Response:
    """Skips validating our own answer, which would take longer than computing it."""
    return Response(to_json(answer), media_type="application/json")
