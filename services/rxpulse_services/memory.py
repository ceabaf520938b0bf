"""The garbage collector's pace, for processes that RxPulse owns."""

import gc


def collect_rarely() -> None:
    """Batches make many short-lived objects, and by default every 700 of them start a search for cycles."""
    gc.set_threshold(100_000)
