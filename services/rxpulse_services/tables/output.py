"""Writing files that are whole or absent, and safe to open in a spreadsheet."""

import csv
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rxpulse_ml.errors import InvalidInputError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[+-][\d.,]*(?:[eE][+-]?\d+)?")


def as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return (
        f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(cell) else cell
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path`, which takes its place only if the block succeeds."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise InvalidInputError(f"Cannot write {path}. Name a file in an existing folder.")
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def csv_writer(path: Path) -> Iterator[Any]:
    """Writes CSV, or TSV if the name ends in .tsv."""
    if path.suffix.lower() not in ("", ".csv", ".tsv", ".txt"):
        raise InvalidInputError("The output is CSV or TSV. End its name with .csv or .tsv.")
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
