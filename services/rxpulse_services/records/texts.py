"""Which columns hold the writer's own words, and one text made of them."""

import re
from collections.abc import Sequence

from rxpulse_ml.text.repair import clean_text
from rxpulse_services.records.cells import is_blank
from rxpulse_services.records.samples import Sample

_HAS_DIGIT = re.compile(r"\d")
_PHRASE = re.compile(r"[^\W\d] [a-z]{3}")
_TAKEN_DOWN = frozenset({"[deleted]", "[removed]", "[deleted by user]"})


def review_text(cell: str) -> str:
    """A text cell without the label or the quotes that some exports put around it."""
    text = cell.strip()
    if text[:1] not in 'C"[':  # nearly every text
        return text
    text = text.removeprefix("Comment:")
    if text.startswith('"') and text.endswith('"') and text.count('"') == 2:
        text = text[1:-1]
    return "" if text in _TAKEN_DOWN else text


def joined_text(cells: Sequence[str]) -> str:
    """A paragraph for each. A title that only repeats the text's start is left out."""
    parts = [*dict.fromkeys(clean_text(review_text(cell)) for cell in cells if not is_blank(cell))]
    return "\n\n".join(
        part
        for part in parts
        if part and not any(len(other) > len(part) and other.startswith(part.rstrip(".…")) for other in parts)
    )


def writers_columns(columns: Sequence[Sample], drug: Sample | None) -> tuple[list[Sample], list[Sample]]:
    """Those that surely hold the writer's words, and those that may."""
    sure, doubtful = [], []
    for column in columns:
        if column.usual == "text":
            sure.append(column)
        elif (
            not column.is_wording
            or (column.hinted("label") and column.first_person < 0.3)
            or (column.words <= 1 and (column.hinted("id") or column.share(_HAS_DIGIT.search) > 0.5))
        ):
            continue
        elif column.hinted("not_the_writers") or _is_stock_text(column, drug):
            # It is the best there is if it is, say, the only text and a cleaned one.
            doubtful += [column] if column.first_person >= 0.3 else []
        elif (
            column.first_person >= 0.3
            or (column.hinted("text", "part") and column.prose >= 0.3)
            or (column.hinted("part") and column.drugs < 0.5 and not _has_few_values(column))
        ):
            sure.append(column)
        elif column.prose >= 0.3 or column.hinted("text") or _is_phrases(column):
            doubtful.append(column)
    if all(column.hinted("part") or not column.values for column in sure):
        # A title or an empty column is no reason to pass over the only prose.
        prose = [c for c in doubtful if _reads_as_text(c) and not c.hinted("not_the_writers")]
        if len(prose) == 1:
            sure.append(prose[0])
            doubtful.remove(prose[0])
    kept: list[Sample] = []
    for column in sorted(sure, key=lambda column: (column.usual != "text", -column.words)):
        if not any(_is_copy(column, other) for other in kept):
            kept.append(column)
    return sorted(kept, key=lambda column: column.place), doubtful


def _reads_as_text(column: Sample) -> bool:
    return column.prose >= 0.5 or (column.hinted("text") and column.share(_PHRASE.search) >= 0.5)


def _is_stock_text(column: Sample, drug: Sample | None) -> bool:
    """A leaflet, a company's reply, or anything else that is the same for all of a drug's reviews."""
    if column.leaflets_or_replies >= 0.5:
        return column.first_person < 0.5 or column.leaflets_or_replies > 0.8
    pairs = column.beside(drug) if drug else [(value, "") for value in column.values]
    drugs = {name for _, name in pairs}
    return len(pairs) >= 3 * len(drugs) > 0 and len(set(pairs)) == len(drugs) and not column.first_person


def _has_few_values(column: Sample) -> bool:
    return len(column.values) >= 20 and len(set(column.values)) <= 6 and not column.prose


def _is_phrases(column: Sample) -> bool:
    """Short remarks such as "works great", which differ from names in their small letters."""
    return column.share(_PHRASE.search) >= 0.5 and len(set(column.values)) > len(column.values) / 2


def _is_copy(column: Sample, other: Sample) -> bool:
    """As a text is of its lower-cased or shortened form."""
    shared = total = 0
    for mine, theirs in column.beside(other):
        words = set(re.findall(r"\w+", mine.lower()))
        shared += len(words.intersection(re.findall(r"\w+", theirs.lower())))
        total += len(words)
    only_here = any(is_blank(b) and not is_blank(a) for a, b in zip(column.cells, other.cells, strict=False))
    return shared > 0.9 * total and not only_here
