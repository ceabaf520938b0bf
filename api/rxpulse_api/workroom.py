"""Heavy work for a request: a few at a time on threads of its own, and only while its caller waits."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Event, Lock
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from rxpulse_ml.progress import Progress
from rxpulse_services.core.errors import BusyError

T = TypeVar("T")

_THREADS = 2  # a model spreads one batch over the cores itself


class Workroom:
    """For one kind of work, whose time grows with the length of its text."""

    def __init__(self, work_name: str, max_characters: int) -> None:
        self._work_name, self._max_characters = work_name, max_characters
        self._threads = ThreadPoolExecutor(_THREADS)
        self._characters, self._counting = 0, Lock()

    async def run(self, request: Request, characters: int, work: Callable[[Progress], T]) -> T:
        """Call it once the body has been read. `work` stops at its next report if nobody waits."""
        if self._characters and self._characters + characters > self._max_characters:
            raise BusyError(f"Too many {self._work_name} are in progress. Retry shortly.")
        abandoned = Event()

        def progress(done: float, step: str) -> None:
            if abandoned.is_set():
                raise asyncio.CancelledError

        self._count(characters)
        started = self._threads.submit(copy_context().run, work, progress)
        started.add_done_callback(
            lambda _: self._count(-characters)
        )  # its place is free only once it has stopped
        result, leaving = asyncio.wrap_future(started), asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait((result, leaving), return_when=asyncio.FIRST_COMPLETED)
            if not result.done():  # after the body, the only message is that the caller has gone
                raise HTTPException(408, "The caller left before the answer was ready.")
            return result.result()
        finally:
            abandoned.set()
            result.cancel()
            leaving.cancel()

    def _count(self, characters: int) -> None:
        with self._counting:
            self._characters += characters
