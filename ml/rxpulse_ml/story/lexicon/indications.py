"""What a review's condition and drug say about which concepts are being treated."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from rxpulse_ml.story.lexicon.entries import entries
from rxpulse_ml.story.lexicon.matcher import matcher
from rxpulse_ml.story.lexicon.words import pieces_of, words_of


class Indications(NamedTuple):
    treated: frozenset[str]
    related: frozenset[str]
    # Every word of the drug's names, in standard spelling.
    drug_words: frozenset[str]


class _Rule(NamedTuple):
    keys: list[str]
    treated: frozenset[str]
    related: frozenset[str]


@lru_cache(maxsize=4096)
def indications(condition: str, drug_names: frozenset[str]) -> Indications:
    by_label, by_drug = _of_condition(condition), _of_drug(drug_names)
    return Indications(
        by_label.treated | by_drug.treated, by_label.related | by_drug.related, by_drug.drug_words
    )


@lru_cache(maxsize=4096)
def _of_condition(label: str) -> Indications:
    named = [concept for _, _, concept in matcher().find(words_of(pieces_of(label)))]
    spaced = " " + label.lower()
    rules = [rule for rule in _rules("conditions") for key in rule.keys if " " + key in spaced]
    return _joined([*rules, _Rule([], frozenset(named), frozenset())], frozenset())


@lru_cache(maxsize=4096)
def _of_drug(names: frozenset[str]) -> Indications:
    words = frozenset(words_of(pieces_of(" ".join(names))))
    return _joined([rule for rule in _rules("drugs") if not words.isdisjoint(rule.keys)], words)


def _joined(rules: list[_Rule], drug_words: frozenset[str]) -> Indications:
    treated = frozenset(concept for rule in rules for concept in rule.treated)
    return Indications(treated, frozenset(concept for rule in rules for concept in rule.related), drug_words)


@cache
def _rules(wanted: str) -> list[_Rule]:
    rules = []
    for section, keys, value in entries("indications.txt"):
        if section == wanted:
            treated, related = (frozenset(re.findall(r"\w[^,]*\w", part)) for part in value.split("|"))
            rules.append(_Rule([key.replace("_", " ") for key in keys.split()], treated, related))
    return rules
