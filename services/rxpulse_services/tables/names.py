"""What files are called."""

import re
from pathlib import Path

_MAX_NAME_LENGTH = 200
DELIMITED, JSON = {".csv", ".tsv", ".txt"}, {".json", ".jsonl", ".ndjson"}
KNOWN = {*DELIMITED, *JSON, ".xlsx", ".parquet"}


def ending_of(name: str) -> str:
    """Such as ".csv", also of a gzipped file."""
    return Path(name.lower().removesuffix(".gz")).suffix


def suits(ending: str, own: str) -> bool:
    """Whether a file whose format is usually named `own` may go under this ending."""
    return ending == own or ending not in KNOWN or {ending, own} <= DELIMITED or {ending, own} <= JSON


def upload_name(sent: str | None) -> str | None:
    """A name that a caller sent, without folders or what cannot be shown."""
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", sent or "")[-1]))
    return name[-_MAX_NAME_LENGTH:].strip(" .") or None


def copy_name(name: str, own: str) -> str:
    """For an unzipped copy of a file whose format is usually named `own`."""
    ending, name = ending_of(name), re.sub(r"(?i)\.gz$", "", name)
    return name if ending in KNOWN and suits(ending, own) else name + own
