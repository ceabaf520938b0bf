"""Answering the single texts that arrive together as one batch, off the event loop."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from rxpulse_ml.model import Model
from rxpulse_ml.recipes.stars import FEWEST_PER_RUN
from rxpulse_services.core.errors import BusyError
from rxpulse_services.models.classify import Answer, Refusal, classify_many

MAX_WAITING_TEXTS = 2000
# Small batches that overlap keep the cores busy, where one large batch and its answers would take turns.
_USUAL_BATCH, _BATCHES_AT_ONCE = FEWEST_PER_RUN, 2
_ROUNDS = 32  # a long line makes for larger batches


@dataclass
class _Line:
    waiting: list[tuple[str, asyncio.Future[Answer | Refusal]]] = field(default_factory=list)
    workers: set[asyncio.Task[Any] | None] = field(default_factory=set)


class Batcher:
    """No text waits for company: a batch is what arrived while the last ones ran."""

    def __init__(self) -> None:
        self._lines: dict[str, _Line] = {}  # by version, so that a slow model delays only its own callers

    async def classify(self, model: Model, text: str) -> Answer | Refusal:
        line = self._lines.setdefault(model.version, _Line())
        if len(line.waiting) >= MAX_WAITING_TEXTS:
            raise BusyError("Too many texts are waiting. Retry shortly, or send them to batch-score.")
        answer: asyncio.Future[Answer | Refusal] = asyncio.get_running_loop().create_future()
        line.waiting.append((text, answer))
        if len(line.workers) < _BATCHES_AT_ONCE:
            line.workers.add(asyncio.create_task(self._work(model, line)))
        return await answer

    async def _work(self, model: Model, line: _Line) -> None:
        try:
            while batch := line.waiting[: max(_USUAL_BATCH, len(line.waiting) // _ROUNDS)]:
                del line.waiting[: len(batch)]
                try:
                    results = await asyncio.to_thread(classify_many, model, [text for text, _ in batch])
                except Exception as error:
                    for _, answer in batch:
                        if not answer.done():
                            answer.set_exception(error)
                    continue
                for (_, answer), result in zip(batch, results, strict=True):
                    if not answer.done():  # else its request was cancelled
                        answer.set_result(result)
        finally:
            line.workers.remove(asyncio.current_task())
            if not line.workers:
                del self._lines[model.version]
