"""The built-in classes of drugs: everyday ones, and the FDA's established pharmacologic classes."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache

from rxpulse_services.names.built_in import entries
from rxpulse_services.names.ingredients import name_key


@dataclass(frozen=True, eq=False)
class DrugClass:
    name: str
    synonyms: tuple[str, ...]
    ingredients: frozenset[str]


@cache
def built_in_classes() -> tuple[DrugClass, ...]:
    """In the order of their claim to be a drug's main class."""
    fda = {entry.name: entry.members for entry in entries("fda_classes.txt")}
    members = {name: set(drugs) for name, drugs in fda.items()}
    everyday = list(entries("classes.txt"))
    for name, listed, synonyms in everyday:
        own = {drug for other in (name, *synonyms) for drug in fda.pop(other.casefold(), ())}
        for member in listed:
            if member.startswith("!"):
                own.discard(member[1:])
            else:
                own |= members[member[1:]] if member.startswith("@") else {member}
        members[name] = own
    return (
        *(DrugClass(entry.name, tuple(entry.synonyms), frozenset(members[entry.name])) for entry in everyday),
        *(DrugClass(name, (), frozenset(drugs)) for name, drugs in fda.items()),
    )


def find_class(name: str) -> DrugClass | None:
    return _by_name().get(_class_key(name))


@lru_cache(maxsize=20_000)
def classes_of(drug: str) -> tuple[DrugClass, ...]:
    """Its main class comes first. As the FDA has it, a combination is in its ingredients' classes."""
    members = (drug, f"{drug} alone", *drug.split("-"))
    places = {place for member in members for place in _by_ingredient().get(member, ())}
    return tuple(built_in_classes()[place] for place in sorted(places))


def _class_key(name: str) -> str:
    """`GLP-1s`, `glp1` and `GLP 1 drugs` are one name."""
    key = re.sub(r" (?:class|drugs?|medications?|medicines?|meds)$", "", name_key(name))
    return re.sub(r"\W", "", key).removesuffix("s")


@cache
def _by_name() -> dict[str, DrugClass]:
    listed = reversed(built_in_classes())
    return {_class_key(name): one for one in listed for name in (one.name, *one.synonyms)}


@cache
def _by_ingredient() -> dict[str, list[int]]:
    places = defaultdict(list)
    for place, one in enumerate(built_in_classes()):
        for ingredient in one.ingredients:
            places[ingredient].append(place)
    return dict(places)
