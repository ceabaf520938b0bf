"""PsyTAR: 891 reviews of four antidepressants, in which its authors' annotators marked the symptoms."""

import re
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from openpyxl import load_workbook

from rxpulse_ml.story.findings import Status
from rxpulse_ml.story.training.corpus import Review
from rxpulse_ml.story.training.labels import Labelled, Labels

_SHEETS: dict[str, Status] = {"ADR": "experienced", "WD": "withdrawal", "SSI": "condition", "DI": "relieved"}
_WORD = re.compile("[a-z]+|[0-9]+")


def read_psytar(path: Path, held_out: bool) -> list[Labelled]:
    """Each of a review's two fields as a text of its own. Three reviews in ten are held out.

    The spans have no concept.
    """
    book = load_workbook(path, read_only=True)
    marked: dict[str, list[tuple[Status, str, str]]] = defaultdict(list)
    for sheet, status in _SHEETS.items():
        for _, name, _, sentence, *phrases in book[f"{sheet}_Identified"].iter_rows(2, values_only=True):
            marked[str(name).lower()] += [(status, str(sentence), str(one)) for one in phrases if one]
    texts = []
    for row in book["Sample"].iter_rows(2, values_only=True):
        name = str(row[3]).lower()
        if (sha256(name.encode()).digest()[0] % 10 < 3) == held_out:
            drug = _words(name)[0].removesuffix("xr")
            fields = [Labelled(Review(str(text or ""), (drug,)), Labels()) for text in row[6:8]]
            for status, sentence, phrase in marked[name]:
                _place(fields, status, sentence, phrase)
            texts += fields
    return texts


def _place(fields: list[Labelled], status: Status, sentence: str, phrase: str) -> None:
    """PsyTAR gives phrases without offsets. One that cannot be found gets an empty span: a certain miss."""
    # A review's first sentence may run from one field into the next.
    words = [(field, word) for field in fields for word in _WORD.finditer(field.review.text.lower())]
    wanted = _words(sentence)
    for first in _runs([word[0] for _, word in words], wanted):
        places = []
        for i, j in _bounds(wanted, phrase):
            (field, opening), (other, closing) = words[first + i], words[first + j]
            end = closing.end() if other is field else len(field.review.text)
            places.append((field.labels.mentions, opening.start(), end))
        free = [one for one in places if not any(one[1] < span[1] and span[0] < one[2] for span in one[0])]
        if places:
            mentions, start, end = (free or places)[0]
            mentions.append((start, end, "", status))
            return
    fields[0].labels.mentions.append((0, 0, "", status))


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
