"""Answering the single texts that arrive together as one batch, off the event loop."""

import asyncio
from dataclasses import dataclass, field

from rxpulse_ml.model import Model
from rxpulse_services.errors import BusyError
from rxpulse_services.models.classify import Answer, Refusal, classify_many

MAX_WAITING_TEXTS = 2000
_LARGEST_BATCH = 64


@dataclass
class _Line:
    waiting: list[tuple[str, asyncio.Future[Answer | Refusal]]] = field(default_factory=list)
    worker: asyncio.Task[None] | None = None


class Gatherer:
    """No text waits for company: a batch is whatever arrived while the last one ran."""

    def __init__(self) -> None:
        self._lines: dict[str, _Line] = {}  # by version, so that a slow model delays only its own callers

    async def classify(self, model: Model, text: str) -> Answer | Refusal:
        line = self._lines.setdefault(model.version, _Line())
        if len(line.waiting) >= MAX_WAITING_TEXTS:
            raise BusyError("Too many texts are waiting. Retry shortly, or send them to batch-score.")
        answer: asyncio.Future[Answer | Refusal] = asyncio.get_running_loop().create_future()
        line.waiting.append((text, answer))
        line.worker = line.worker or asyncio.create_task(self._work(model, line))
        return await answer

    async def _work(self, model: Model, line: _Line) -> None:
        try:
            while batch := line.waiting[:_LARGEST_BATCH]:
                del line.waiting[:_LARGEST_BATCH]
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
            del self._lines[model.version]
