"""Reading the built-in tables of names, and telling when they have changed."""

import re
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

CURATED, FROM_FDA = "ingredients.txt", "fda_ingredients.txt"
_RULES = 1  # raise it when a change of the code files some name under another drug
_PUNCTUATION = re.compile(r"[-/]")


class Entry(NamedTuple):
    """A line of a table: `name: members = synonyms`."""

    name: str
    members: list[str]
    synonyms: list[str]


class Names(NamedTuple):
    drugs: dict[str, str]  # by any name
    names: dict[str, frozenset[str]]  # by drug
    brands: frozenset[str]
    curated: frozenset[str]
    spellings: dict[str, str]  # the names by `loosely`


def entries(table: str) -> Iterator[Entry]:
    """An indented line goes on from the one before."""
    for line in re.sub(r"\n +", " ", _text(table)).splitlines():
        if line and not line.startswith("#"):
            line, _, synonyms = line.partition(" = ")
            name, _, members = line.partition(": ")
            yield Entry(
                name, members.split(", ") if members else [], synonyms.split(", ") if synonyms else []
            )


@cache
def built_in_names() -> Names:
    drugs: dict[str, str] = {}
    names: dict[str, frozenset[str]] = {}
    brands: set[str] = set()
    curated = frozenset[str]()
    for table in (CURATED, FROM_FDA):
        for drug, own_brands, synonyms in entries(table):
            new = [name for name in (drug, *own_brands, *synonyms) if name not in drugs]
            drugs |= dict.fromkeys(new, drug)
            names[drug] = names.get(drug, frozenset()).union(new)
            brands.update(own_brands)
        curated = curated or frozenset(drugs)
    return Names(drugs, names, frozenset(brands), curated, {loosely(name): name for name in reversed(drugs)})


def loosely(name: str) -> str:
    """Sites write `Ortho-Cyclen` and `Ortho Cyclen` alike."""
    return name if name.isalnum() else " ".join(_PUNCTUATION.sub(" ", name).replace("'", "").split())


@cache
def built_in_version() -> str:
    return f"{_RULES}-{sha256((_text(CURATED) + _text(FROM_FDA)).encode()).hexdigest()[:12]}"


def _text(table: str) -> str:
    return (Path(__file__).parent / table).read_text("utf-8")
