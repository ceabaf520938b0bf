"""Side effects in a text: where they stand, what they are, and whether the writer had them."""

from collections.abc import Collection
from typing import NamedTuple

from rxpulse_ml.story.findings import Status
from rxpulse_ml.story.reader import read_stories

__all__ = ["Mention", "Status", "extract"]


class Mention(NamedTuple):
    start: int
    end: int
    concept: str
    status: Status


def extract(text: str, condition: str | None = None, drug_names: Collection[str] = ()) -> list[Mention]:
    """Mentions in reading order, without overlaps. Offsets index the text exactly as given.

    `condition` is the review's condition label; `drug_names` are the drug's ingredient and brands.
    """
    return [Mention(*mention[:4]) for mention in read_stories([text], [drug_names], [condition])[0].mentions]
