"""The reviews that labels point to, read from the user's copies of the data files."""

import csv
import gzip
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.text.repair import clean_text, has_words
from rxpulse_ml.text.split import text_hash

_TEXT = ("text", "review_text", "textual review")
_DRUG = ("drug", "drug_name", "drug name", "brand name")


class Review(NamedTuple):
    text: str
    drug_names: tuple[str, ...] = ()
    condition: str | None = None


def read_corpus(paths: Iterable[Path]) -> dict[int, Review]:
    """The first copy of each text, by its hash."""
    reviews: dict[int, Review] = {}
    for path in paths:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file, restval="")
            rows.fieldnames = header = [name.lower() for name in rows.fieldnames or ()]
            if not (column := next((name for name in _TEXT if name in header), None)):
                raise InvalidInputError(f"{path.name} needs a column named one of: {', '.join(_TEXT)}.")
            for row in rows:
                if has_words(text := clean_text(row[column])):
                    # A product's later words are its salt, form and strength.
                    names = [re.findall("[a-z]{3,}", row.get(name, "").lower())[:1] for name in _DRUG]
                    review = Review(text, tuple(name[0] for name in names if name), row.get("condition"))
                    reviews.setdefault(text_hash(text), review)
    return reviews
