"""What a reader defines. Storing, filtering, counting, quoting and exporting all follow from that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Finding(NamedTuple):
    kind: str
    value: str
    start: int  # in code points of the text; the span is empty where no words stand for the finding
    end: int
    confidence: float | None = None
    detail: str | None = None  # such as the reason for a switch


class Context(NamedTuple):
    """What is known of a review besides its text."""

    drugs: tuple[str, ...]
    condition: str | None


@dataclass(frozen=True)
class Reader:
    name: str
    version: int  # raise it whenever the findings would differ, and every review is read again
    kinds: tuple[str, ...]  # no other reader may give these
    read: Callable[[Sequence[str], Sequence[Context]], list[list[Finding]]]
