"""A value from the database that a busy process may reuse for a moment."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import Generic, TypeVar

from sqlalchemy.exc import OperationalError

MAX_AGE_SECONDS = 0.2

T = TypeVar("T")


class Recent(Generic[T]):
    def __init__(self, read: Callable[[], T]) -> None:
        self._read = read
        self._lock = Lock()
        self._value = read()
        self._expires = 0.0

    def peek(self) -> T | None:
        """The value if it is fresh. This never waits, so an event loop may call it."""
        return self._value if time.monotonic() < self._expires else None

    def get(self) -> T:
        if self.peek() is None:
            with self._lock:
                if self.peek() is None:
                    self._refresh()
        return self._value

    def _refresh(self) -> None:
        started = time.monotonic()
        # Through a database outage the last value stands, so classifying goes on.
        with suppress(OperationalError):
            self._value = self._read()
            self._expires = started + MAX_AGE_SECONDS
            return
        self._expires = time.monotonic() + 10 * MAX_AGE_SECONDS


def outlast_readers() -> None:
    """Call after a commit: once it returns, no process that can reach the database holds the old value."""
    time.sleep(MAX_AGE_SECONDS)
