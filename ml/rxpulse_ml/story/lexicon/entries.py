"""The lexicon's data files, and the concepts that they name."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

DATA = Path(__file__).parent / "data"
IGNORED = "ignored"


def entries(name: str) -> Iterator[tuple[str, str, str]]:
    """Section, key and value of each `key: value` entry of a data file. Indented lines continue an entry."""
    section = ""
    for line in (DATA / name).read_text("utf-8").replace("\n  ", " ").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            key, _, value = line.partition(":")
            yield section, key, value.strip()


@cache
def concepts() -> dict[str, str]:
    """Each concept's body system, in a stable order."""
    return {concept: system for system, concept, _ in entries("vocabulary.txt") if concept != IGNORED}
