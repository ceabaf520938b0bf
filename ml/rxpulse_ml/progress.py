"""How long work tells its caller where it stands."""

from collections.abc import Callable

# Called with the share done (0 to 1) and the current step. Raising from it cancels the work.
Progress = Callable[[float, str], None]


def silent(done: float, step: str) -> None:
    """Report to nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """Let one stage report 0 to 1 while the whole moves from `start` to `end`."""
    return lambda done, step: progress(start + (end - start) * done, step)


def step(progress: Progress, index: int, count: int) -> Progress:
    """The `part` for one of `count` equal stages."""
    return part(progress, index / count, (index + 1) / count)
