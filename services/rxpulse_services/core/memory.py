"""The interpreter's pace, for processes that RxPulse owns."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    """Batches make many short-lived objects, and by default every 700 of them start a search for cycles."""
    gc.set_threshold(100_000)


@contextmanager
def starting_a_command() -> Iterator[None]:
    """What imports make stays. Searching it for cycles, meanwhile and at exit, took a fifth of a second."""
    atexit.register(gc.freeze)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def tune_for_serving() -> None:
    gc.freeze()  # what start-up made stays, and searching it would pause every request
    # A model's thread needs the interpreter for a moment between its steps, and by default waits 5 ms for it.
    sys.setswitchinterval(0.002)
