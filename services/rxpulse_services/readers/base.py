"""What a reader defines. Storing, filtering, counting, quoting and exporting all follow from that."""

from collections.abc import Callable, Collection, Sequence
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
class Kind:
    name: str  # also of its filter
    column: str  # in a table with a row for each review
    description: str
    values: Callable[[], Collection[str]] = tuple  # those that are known beforehand
    meaning: Callable[[str], Collection[str]] | None = None  # the values that a caller's word stands for
    otherwise: str | None = None  # what a finding becomes when it is marked as wrong
    rests_on: str | None = None  # it falls with a wrong finding of that kind


@dataclass(frozen=True)
class Reader:
    name: str
    version: int  # raise it whenever the findings would differ, and every review is read again
    kinds: tuple[Kind, ...]  # no other reader may give these
    read: Callable[[Sequence[str], Sequence[Context]], list[list[Finding]]]
