"""A value from the database that a busy process may reuse for a moment."""

import time
from collections.abc import Callable
from threading import Lock, Thread
from typing import Generic, TypeVar

from sqlalchemy.exc import SQLAlchemyError

MAX_AGE_SECONDS = 0.2
_PATIENCE_SECONDS = 2

T = TypeVar("T")


class Recent(Generic[T]):
    """While the database refuses or hangs, the last value stands, so classifying goes on."""

    def __init__(self, read: Callable[[], T]) -> None:
        self._read = read
        self._lock = Lock()
        self._value = read()
        self._expires = 0.0
        self._reader: Thread | None = None

    def peek(self) -> T | None:
        """The value if it is fresh. This never waits, so an event loop may call it."""
        return self._value if time.monotonic() < self._expires else None

    def get(self) -> T:
        with self._lock:
            if self.peek() is None:
                if not (self._reader and self._reader.is_alive()):
                    self._reader = Thread(target=self._refresh, daemon=True)
                    self._reader.start()
                    self._reader.join(_PATIENCE_SECONDS)
                if self._reader.is_alive():
                    self._expires = time.monotonic() + MAX_AGE_SECONDS
        return self._value

    def _refresh(self) -> None:
        started = time.monotonic()
        try:
            self._value = self._read()
            self._expires = started + MAX_AGE_SECONDS
        except SQLAlchemyError:
            self._expires = time.monotonic() + _PATIENCE_SECONDS


def outlast_readers() -> None:
    """Call after a commit: once it returns, no process that can reach the database holds the old value."""
    time.sleep(MAX_AGE_SECONDS)
