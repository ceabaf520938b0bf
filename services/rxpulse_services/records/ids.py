"""Whether a column holds its source's own id of each review. A wrong guess would overwrite other reviews."""

import re
from collections.abc import Sequence
from hashlib import sha256

from rxpulse_services.records.cells import is_blank
from rxpulse_services.records.checks import MAX_ID_LENGTH
from rxpulse_services.records.headings import header_key
from rxpulse_services.records.samples import Sample

_BARE = frozenset({"id", "uuid", "guid", "uniqueid", "recordid"})
_OF_SOMETHING_ELSE = re.compile("user|author|customer|patient|drug|product|parent|thread|link|form|row|line")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)  # by a spreadsheet, so that many are alike
_DISTINCTIVE_LENGTH = 80


def site_id(cell: str) -> str | None:
    cell = cell.strip().removesuffix(".0").replace("\0", "")
    if is_blank(cell) or _ROUNDED.fullmatch(cell):
        return None
    return cell if len(cell) <= MAX_ID_LENGTH else sha256(cell.encode()).hexdigest()


def names_reviews(column: Sample) -> bool:
    """By its heading, as `review_id` does."""
    key = header_key(column.name).replace("userreview", "review")
    named = column.hints >= {"id", "review_id"} and not _OF_SOMETHING_ELSE.search(key)
    return named or column.usual == "id"


def could_be_ids(column: Sample) -> bool:
    """Small numbers under a bare `id` are what is left of a row counter after sorting or filtering."""
    if not column.values or column.words > 1 or column.counts_rows:
        return False
    small = column.share(lambda value: re.fullmatch(r"\d{1,3}(?:\.0)?", value))
    if names_reviews(column):
        numbers = {int(value) for value in column.values if value.isdecimal()}
        shuffled_counter = small == 1 and bool(numbers) and max(numbers) <= len(column.cells)
        return not shuffled_counter
    return header_key(column.name) in _BARE and not small


class IdTrial:
    """Follows a supposed id through the whole file."""

    def __init__(self, column: Sample) -> None:
        self._named = names_reviews(column)
        self._seen: dict[int, tuple[int, int]] = {}
        self._id_of_text: dict[int, int] = {}
        self._edits = self._clashes = 0

    def add(self, ids: Sequence[str], texts: Sequence[str], drugs: Sequence[str]) -> None:
        for cell, text, drug in zip(ids, texts, drugs, strict=True):
            if (id_ := site_id(cell)) is None:
                continue
            key, row = hash(id_), (hash(text), hash(drug))
            first = self._seen.setdefault(key, row)
            if first[0] != row[0]:
                self._edits += 1
                self._clashes += not self._named or first[1] != row[1]
            # One review under two numbers shows that they count rows.
            if not self._named and len(text) >= _DISTINCTIVE_LENGTH:
                self._clashes += self._id_of_text.setdefault(row[0], key) != key and id_.isdecimal()

    @property
    def passed(self) -> bool:
        return not self._clashes and 2 * self._edits <= len(self._seen)
