"""Noticing a text that holds no opinion. A model would still answer, and its guess would be counted."""

import re
from collections.abc import Iterator
from functools import cache

from rxpulse_ml.manifest import SHIPPED_MODELS
from rxpulse_ml.text.tokens import letter_runs

# What forms, sites and spreadsheets put where nothing was written. Letters only.
_PLACEHOLDER = re.compile(
    r"n|x+|na|nan|nil|null|none|blank|empty|undefined|unknown|missing|tbd|idk|redacted|test(ing)*"
    r"|(comment|review|post)?(deleted|removed)(by(user|moderators?|reddit|admin))?"
    r"|not(applicable|available|provided|given)|no(further|additional|other)?(comments?|review|text|answer|response"
    r"|opinion|data)(given|provided|atthistime)?|nothing(more|else)?to(add|say)|(see|sameas)(above|below)|loremipsum.*"
)
_LONGEST_PLACEHOLDER = 60
_COMMONEST = (" the ", " and ", " it ", " my ", " to ", " for ", " this ", " have ")
_CHARACTERS_READ = 500
_FEWEST_KNOWN = 0.3
_SHORTEST_MISSPELLING = 5


def holds_no_opinion(text: str) -> bool:
    """Whether it is a placeholder, or most of its words are unlike any that reviews use."""
    if len(text) > _LONGEST_PLACEHOLDER:
        for word in _COMMONEST:  # settles nearly every review at once
            if word in text:
                return False
    runs = letter_runs(text[:_CHARACTERS_READ])
    if _PLACEHOLDER.fullmatch("".join(runs)):
        return True
    words = _words(runs)
    enough = _FEWEST_KNOWN * len(words)
    return (
        sum(map(_known_words().__contains__, words)) < enough and sum(map(_resembles_known, words)) < enough
    )


def _words(runs: list[str]) -> list[str]:
    return [run for run in runs if len(run) > 2]


def _resembles_known(word: str) -> bool:
    if word in _known_words() or re.sub(r"(.)\1\1+", r"\1", word) in _known_words():
        return True
    return len(word) >= _SHORTEST_MISSPELLING and not _near_words().isdisjoint(_less_a_letter(word))


def _less_a_letter(word: str) -> Iterator[str]:
    """Two words that are one slip apart share one of these. The first letter is seldom the slip."""
    return (word[:at] + word[at + 1 :] for at in range(1, len(word) + 1))


@cache
def _known_words() -> frozenset[str]:
    """Those that five or more of the corpus's texts use, drugs' names and usual misspellings among them."""
    return frozenset(_words(letter_runs((SHIPPED_MODELS["fast"] / "words.txt").read_text("utf-8"))))


@cache
def _near_words() -> frozenset[str]:
    return frozenset(
        near for word in _known_words() if len(word) >= _SHORTEST_MISSPELLING for near in _less_a_letter(word)
    )
