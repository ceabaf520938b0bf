"""Which words name a drug, and which of those name the reviewed one."""

from functools import cache, lru_cache
from typing import NamedTuple

from rxpulse_ml.story.lexicon.entries import entries
from rxpulse_ml.story.lexicon.words import pieces_of, words_of


class ReviewedDrug(NamedTuple):
    # The telling words of the names that the caller gave, in standard spelling.
    given: frozenset[str]
    ingredients: tuple[str, ...]
    # The given words, with the ingredients and their other brands.
    own: frozenset[str]


@cache
def drug_words() -> dict[str, str]:
    """Each known name's ingredients, joined by +. A name whose ingredients are unknown stands for itself."""
    return {
        name: name if ingredients == "unknown" else ingredients
        for _, ingredients, names in entries("drug_names.txt")
        for name in names.split()
    }


@cache
def _names_by_formula() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, formula in drug_words().items():
        names.setdefault(formula, []).append(name)
    return names


@lru_cache(maxsize=4096)
def reviewed_drug(names: frozenset[str]) -> ReviewedDrug:
    known = drug_words()
    worded = [[word for word in words_of(pieces_of(name)) if len(word) > 2] for name in names]
    given = {word for words in worded for word in words if word == words[0] or word in known}
    formulas = {known[word] for word in given & known.keys()}
    ingredients = sorted({ingredient for formula in formulas for ingredient in formula.split("+")})
    brands = [name for formula in formulas for name in _names_by_formula()[formula]]
    return ReviewedDrug(frozenset(given), tuple(ingredients), frozenset([*given, *ingredients, *brands]))
