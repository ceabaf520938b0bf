"""A condition has one name and many spellings, and may be narrower than another."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from string import capwords

from sqlalchemy import Connection, select

from rxpulse_services.db.tables.conditions import condition_corrections
from rxpulse_services.names.ingredients import name_key

_LEAD = re.compile(r"^\s*(?:reason for taking|condition)\s*:", re.IGNORECASE)
# The UCI file has scraps of its pages in some rows' condition.
_SCRAP = re.compile(r"users found this comment helpful|^[^(]*\)$")


@dataclass(frozen=True)
class Condition:
    name: str
    synonyms: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # as sources word it
    broader: tuple[str, ...] = ()  # from the nearest on


@lru_cache(maxsize=20_000)
def condition_key(spelling: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", name_key(plain_label(spelling))))
    key = " ".join(words)
    return key.removesuffix("s") if len(key) > 4 else key  # "ms" and "aids" are no plurals


def plain_label(label: str) -> str:
    return _LEAD.sub("", label).strip()


def is_scrap(label: str) -> bool:
    return not condition_key(label) or _SCRAP.search(label) is not None


@cache
def built_in_conditions() -> dict[str, Condition]:
    """By the key of every spelling."""
    conditions: dict[str, Condition] = {}
    above: list[str] = []
    for line in (Path(__file__).parent / "conditions.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            name, _, spellings = line.partition(":")
            synonyms, _, labels = (
                tuple(filter(None, map(str.strip, s.split(";")))) for s in spellings.partition("|")
            )
            del above[(len(name) - len(name := name.lstrip())) // 2 :]
            condition = Condition(name, synonyms, labels, tuple(reversed(above)))
            above.append(name)
            conditions |= dict.fromkeys(map(condition_key, (name, *synonyms, *labels)), condition)
    return conditions


def built_in_condition(spelling: str) -> Condition | None:
    return built_in_conditions().get(condition_key(spelling)) or _by_clipped_label().get(spelling.strip())


def clipped(label: str) -> str:
    """The UCI file stripped the letters of "For " from both ends: "ibromyalgia", "Bipolar Disorde"."""
    return label.strip("For ")


@cache
def _by_clipped_label() -> dict[str, Condition]:
    return {
        clipped(spelling): condition
        for condition in built_in_conditions().values()
        for spelling in (condition.name, *condition.labels, *map(capwords, condition.synonyms))
    }


@dataclass(frozen=True)
class ConditionNames:
    """The built-in conditions under a store's corrections."""

    corrections: Mapping[str, str]  # a condition's name, by a spelling's key

    def find(self, spelling: str) -> Condition | None:
        built_in = built_in_condition(spelling)
        # A correction of a condition's own name takes its other spellings along.
        keys = condition_key(spelling), condition_key(built_in.name if built_in else "")
        if (name := next(filter(None, map(self.corrections.get, keys)), None)) is None:
            return built_in
        target = built_in_condition(name)
        return target if target and target.name == name else Condition(name)


def condition_names(connection: Connection) -> ConditionNames:
    query = select(condition_corrections.c.key, condition_corrections.c.condition)
    return ConditionNames(dict(connection.execute(query).all()))
