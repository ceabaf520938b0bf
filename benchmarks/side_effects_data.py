"""The labelled texts that the side-effect extractor is built from and measured on."""

import argparse
import csv
import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from rxpulse_ml.text.repair import clean_text
from rxpulse_ml.text.split import text_hash

# Start, end, concept and status. PsyTAR's spans have no concept, and their status is the sheet's name.
Span = tuple[int, int, str, str]

_WORD = re.compile("[a-z]+|[0-9]+")


@dataclass(frozen=True)
class Review:
    text: str
    condition: str | None = None
    drug: str = ""
    spans: list[Span] = field(default_factory=list)

    @property
    def drug_names(self) -> list[str]:
        return re.findall("[a-z]+", self.drug.lower())[:1]


def overlap(one: Sequence[Any], other: Sequence[Any]) -> bool:
    return bool(one[0] < other[1] and other[0] < one[1])


def data_arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="WebMD reviews as .csv.gz, with drug, condition and text.")
    parser.add_argument("psytar", type=Path, help="PsyTAR_dataset.xlsx")
    return parser.parse_args()


def read_corpus(path: Path) -> dict[int, Review]:
    """The first copy of each text, by its hash."""
    reviews: dict[int, Review] = {}
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if text := clean_text(row["text"]):
                reviews.setdefault(text_hash(text), Review(text, row["condition"] or None, row["drug"]))
    return reviews


def model_labelled(corpus: dict[int, Review], part: str) -> list[Review]:
    """The reviews that a label file names, with its spans."""
    reviews = []
    for line in Path(__file__).with_name(f"side_effects_{part}.jsonl").read_text("utf-8").splitlines():
        hashed, spans = json.loads(line)
        review = corpus[hashed]
        reviews.append(Review(review.text, review.condition, review.drug, [tuple(span) for span in spans]))
    return reviews


def read_psytar(path: Path, held_out: bool) -> list[Review]:
    """Each of a review's two fields as a text of its own. Three reviews in ten are held out."""
    book = load_workbook(path, read_only=True)
    marked = defaultdict(list)
    for sheet in ("ADR", "WD", "SSI", "DI"):
        for _, name, _, sentence, *phrases in book[f"{sheet}_Identified"].iter_rows(2, values_only=True):
            marked[str(name).lower()] += [(sheet, str(sentence), str(one)) for one in phrases if one]
    reviews = []
    for row in book["Sample"].iter_rows(2, values_only=True):
        name = row[3].lower()
        if (sha256(name.encode()).digest()[0] % 10 < 3) == held_out:
            fields = [Review(str(text or ""), drug=name) for text in row[6:8]]
            for sheet, sentence, phrase in marked[name]:
                _place(fields, sheet, sentence, phrase)
            reviews += fields
    return reviews


def _place(fields: list[Review], sheet: str, sentence: str, phrase: str) -> None:
    """PsyTAR gives phrases without offsets. One that cannot be found gets an empty span: a certain miss."""
    # A review's first sentence may run from one field into the next.
    words = [(review, word) for review in fields for word in _WORD.finditer(review.text.lower())]
    wanted = _words(sentence)
    for first in _runs([word[0] for _, word in words], wanted):
        places = []
        for i, j in _bounds(wanted, phrase):
            (review, opening), (other, closing) = words[first + i], words[first + j]
            places.append((review, opening.start(), closing.end() if other is review else len(review.text)))
        free = [one for one in places if not any(overlap(one[1:], span) for span in one[0].spans)]
        if places:
            review, start, end = (free or places)[0]
            review.spans.append((start, end, "", sheet))
            return
    fields[0].spans.append((0, 0, "", sheet))


def _bounds(sentence: list[str], phrase: str) -> list[tuple[int, int]]:
    """Where a phrase stands. Many skip or reorder words: those get the shortest stretch with their words."""
    words = _words(phrase)
    if exact := [(first, first + len(words) - 1) for first in _runs(sentence, words)]:
        return exact
    needed = set(words) & set(sentence)
    stretches = [
        (first, max(sentence.index(word, first) for word in needed))
        for first in range(len(sentence))
        if sentence[first] in needed and needed <= set(sentence[first:])
    ]
    return sorted(stretches, key=lambda stretch: stretch[1] - stretch[0])


def _runs(words: list[str], run: list[str]) -> Iterator[int]:
    return (first for first in range(len(words)) if run and words[first : first + len(run)] == run)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
