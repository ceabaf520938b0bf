"""The cells of CSV: quoted, and kept from running as a spreadsheet's formulas."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
FORMULA_OR_SPACE = frozenset((*_FORMULA_STARTS, " "))
PERHAPS_GUARDED = re.compile(r"' *[-=+@\t\r]")
_NUMBER = re.compile(r"[+-][\d.,]*(?:[eE][+-]?\d+)?")


def _is_formula(cell: str) -> bool:
    return cell.lstrip(" ").startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(cell)


def defused(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{cell}" if _is_formula(cell) else cell


def as_text(cell: str) -> str:
    """Like `defused`, but a cell that only looks defused gets an apostrophe too, so `from_text` is exact."""
    return f"'{cell}" if _is_formula(cell.lstrip("'")) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell.lstrip("'")) else cell


def quoted(cell: str, separator: str) -> str:
    if separator in cell or '"' in cell or "\n" in cell or "\r" in cell:
        return '"' + cell.replace('"', '""') + '"'
    return cell


def as_written(line: str, separator: str) -> list[str]:
    """The cells of a line that breaks the rules of quoting. Only quotes around a whole cell are dropped."""
    cells = line.rstrip("\r\n").split(separator)
    return [cell[1:-1] if cell.count('"') == 2 and cell[0] == cell[-1] == '"' else cell for cell in cells]


def csv_cells(values: Sequence[Any], kind: type, separator: str) -> list[str]:
    """A whole column at once, which is several times faster than cell by cell."""
    if kind in (int, float):
        return to_json(values).decode()[1:-1].replace("null", "").split(",")
    written = {value: "" if value is None else quoted(as_text(str(value)), separator) for value in {*values}}
    return list(map(written.__getitem__, values))
