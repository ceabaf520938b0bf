"""The papers' cleaning steps, each from a library, and a reader that applies them once per text."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from sys import intern
from typing import Any, Literal

from rxpulse_ml.text.tokens import spaced_words, tokenise

Step = Literal["markup", "contractions", "punctuation", "digits", "spelling", "stop-words", "lemmas"]

PAPER_1_CLEANING: tuple[Step, ...] = ("punctuation", "stop-words")
PAPER_2_CLEANING: tuple[Step, ...] = (
    "markup",
    "contractions",
    "punctuation",
    "digits",
    "spelling",
    "stop-words",
    "lemmas",
)
_LONGEST_CORRECTED = 24


class WordReader:
    """Turns texts into words. The steps run in the order of `Step`, and none learns from the data."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self._steps = frozenset(steps)
        self._remembered: dict[str, list[str]] = {}

    def __call__(self, texts: Sequence[str]) -> Iterable[list[str]]:
        return (self._remembered[text] if text in self._remembered else self._read(text) for text in texts)

    def lines(self, texts: Sequence[str]) -> list[bytes]:
        """Each text's words with spaces between, which without cleaning spares making a string of each."""
        return (
            [" ".join(words).encode() for words in self(texts)]
            if self._steps
            else [*map(spaced_words, texts)]
        )

    def remember(self, texts: Sequence[str]) -> None:
        """Keep these texts' words, for work that will meet them many times."""
        for text in texts:
            if text not in self._remembered:
                # Equal words share one string, which takes a seventh of the memory.
                self._remembered[text] = list(map(intern, self._read(text)))

    def _read(self, text: str) -> list[str]:
        if not self._steps:
            return tokenise(text)
        if "markup" in self._steps and "<" in text:
            from selectolax.lexbor import LexborHTMLParser

            tree = LexborHTMLParser(text)
            tree.strip_tags(["script", "style"])
            text = tree.text(separator=" ")
        if "contractions" in self._steps:
            import contractions

            # Its slang list would read "shell" as "she will", and lower-casing "İ" shifts its offsets.
            text = contractions.fix(text.replace("İ", "I"), slang=False)
        return list(filter(None, map(_word_cleaner(self._steps), tokenise(text))))


@cache
def _word_cleaner(steps: frozenset[Step]) -> Callable[[str], str]:
    """Gives a word's cleaned form, or nothing if it is dropped."""

    @lru_cache(maxsize=200_000)
    def clean(word: str) -> str:
        if "punctuation" in steps:
            word = word.strip("!?")
        if "digits" in steps:
            word = "".join(character for character in word if not character.isdigit())
        if "spelling" in steps and word.isalpha() and 3 < len(word) <= _LONGEST_CORRECTED:
            from symspellpy import Verbosity

            word = _speller().lookup(word, Verbosity.TOP, include_unknown=True)[0].term
        if "stop-words" in steps and word in stop_words():
            return ""
        if "lemmas" in steps and word:
            from simplemma import lemmatize

            word = lemmatize(word, "en")
        return "".join(word.lower().split())

    return clean


@cache
def stop_words() -> frozenset[str]:
    """Like the lists that the papers used, this one holds "no" and "not"."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)


@cache
def _speller() -> Any:
    from symspellpy import SymSpell

    # At a distance of two it would turn many drug names into ordinary words.
    speller = SymSpell(max_dictionary_edit_distance=1)
    speller.load_dictionary(
        str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1, encoding="utf-8-sig"
    )
    return speller
