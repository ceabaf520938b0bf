"""Which of a table's first rows is its header."""

import re
from collections.abc import Collection, Sequence

from rxpulse_services.records.dates import year_of
from rxpulse_services.records.headings import RATING_FIELDS, hints_of, usual_field
from rxpulse_services.records.samples import NUMBER, Sample, is_drug, is_prose

_TITLE_ROWS = 50
_CELLS_JUDGED = 60
_SURE = 4  # the weight of two usual headings
_FIELD_HINTS = frozenset({"text", "part", "drug", "date", "rating", "stars", "condition", *RATING_FIELDS})
_ASKS = re.compile(r"(?i)\?|\b(?:you|your|please|describe|tell|rate|sie|ihre?|votre|vous|su)\b|:$")
_CAPTION = re.compile(r'(?i)\{"ImportId"|(?:open-ended )?response$')


def find_header(named: Collection[str], rows: Sequence[Sequence[str]], any_table: bool = False) -> int | None:
    """`named` are the headings that the user mentioned. None if the rows are no table of reviews."""
    named = {name.strip().casefold() for name in named}
    widths = [max((n for n, cell in enumerate(row, 1) if cell.strip()), default=0) for row in rows]
    best, found, data_rows = (False, -1), None, 0
    for position, row in enumerate(rows[:_TITLE_ROWS]):
        wide = 2 * widths[position] > max(widths)  # a title is narrower than its table
        if (weight := _weight(row, rows[position + 1 :], named)) is None:
            data_rows += wide
        elif (
            found is not None
            and data_rows
            and best[0]
            and widths[position] <= widths[found]
            and weight < _SURE
        ):
            continue  # the data has begun, whatever words this row holds
        elif (
            found is not None
            and position == found + 1
            and widths[found] >= widths[position]
            and is_caption(row)
        ):
            data_rows += 1
        elif data_rows and not weight and found is None:
            continue  # a file may have no header at all
        elif (wide or weight >= _SURE, weight) > best:
            best, found, data_rows = (wide or weight >= _SURE, weight), position, 0
        if data_rows > 1 and best[1] >= _SURE:
            break
    if found is None:
        return None
    return found if any_table or _heads_reviews(rows[found], rows[found + 1 :], named) else None


def is_caption(row: Sequence[str]) -> bool:
    """Survey tools put each question's wording, or the kind of its answer, below the header."""
    cells = [cell.strip() for cell in row[:_CELLS_JUDGED] if cell.strip()]
    if "Open-Ended Response" in cells or sum(bool(_CAPTION.match(cell)) for cell in cells) > len(cells) / 2:
        return True
    return len(cells) > 2 and not any(map(_is_value, cells)) and sum(c.endswith("?") for c in cells) > 1


def wording_in(caption: str) -> str:
    """Nothing, for a caption that only serves the survey tool."""
    return "" if _CAPTION.match(caption.strip()) else caption


def _weight(row: Sequence[str], below: Sequence[Sequence[str]], named: Collection[str]) -> int | None:
    """How much a row reads like a header. None for data and for an empty row."""
    cells = {place: cell.strip() for place, cell in enumerate(row) if cell.strip()}
    chosen = sum(cell.casefold() in named for cell in cells.values())
    usual = chosen + sum(usual_field(cell) is not None for cell in cells.values())
    judged = list(cells.items())[:_CELLS_JUDGED]
    # A heading does not come again in its own column, unless the whole header does.
    others = [other for other in below if other != row]
    again = sum(any(other[place : place + 1] == [row[place]] for other in others) for place, _ in judged)
    values = sum(_is_value(cell) for _, cell in judged if cell.casefold() not in named)
    if not cells or (values and usual <= values and 5 * values > len(cells) - 3):
        return None
    hinted = sum(not usual_field(cell) and bool(_FIELD_HINTS & hints_of(cell)) for _, cell in judged)
    return max(0, 2 * (usual + chosen - again) + hinted)


def _is_value(cell: str) -> bool:
    if usual_field(cell):
        return False
    if NUMBER.fullmatch(cell) or year_of(cell) or is_drug(cell):
        return True
    pieces = re.split("[,;|\t]", cell[:400])
    if len(pieces) > 2 and any(NUMBER.fullmatch(piece) or year_of(piece) for piece in pieces):
        return True  # a row of data that was cut at the wrong separator
    told = len(cell) > 150 or cell.endswith((".", "!")) or cell.startswith(("I ", "My "))
    return told and is_prose(cell[:400]) and not _ASKS.search(cell[:400])


def _heads_reviews(header: Sequence[str], rows: Sequence[Sequence[str]], named: Collection[str]) -> bool:
    """Unlike a workbook's sheet of notes or codes."""
    usual = {usual_field(cell) for cell in header} - {None}
    if len(usual) > 1 or usual & {"text", *RATING_FIELDS}:
        return True
    if any(cell.strip().casefold() in named or f"#{n}" in named for n, cell in enumerate(header, 1)):
        return True
    columns = [
        Sample(place, name, [row[place] if place < len(row) else "" for row in rows])
        for place, name in enumerate(header)
    ]
    if any(c.first_person >= 0.3 or (c.hinted("text") and c.prose >= 0.3) for c in columns):
        return True
    if any(c.hinted("rating", "stars", *RATING_FIELDS) and c.stars >= 0.5 for c in columns):
        return True
    return any(c.prose >= 0.3 for c in columns) and any(
        max(c.dates, c.drugs, c.numbers) >= 0.5 for c in columns
    )
