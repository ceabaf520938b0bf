"""Slips of one letter that the table of misspellings has never met."""

from collections.abc import Iterable

_LENGTHS = range(7, 25)  # shorter words lie too close together to guess at


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        """Where two words are as near, the earlier wins."""
        self._nearest: dict[str, str] = {}
        for word in words:
            for form in _forms(word):
                self._nearest.setdefault(form, word)

    def respell(self, word: str) -> str:
        return next(filter(None, map(self._nearest.get, _forms(word))), word)


def _forms(word: str) -> list[str]:
    """The word, and the word less any letter but its first. Two words that share a form are a slip apart."""
    return (
        [word, *(word[:at] + word[at + 1 :] for at in range(1, len(word)))] if len(word) in _LENGTHS else []
    )
