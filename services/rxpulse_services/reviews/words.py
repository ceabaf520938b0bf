"""The language of searches: words, "phrases", open ends*, OR, -exclusion and parentheses."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.errors import InvalidInputError

MAX_WORDS = 40

WORD = re.compile(r"[^\W_]+")
_TOKEN = re.compile(r'["“„][^"“”]*["“”]\*?|[()]|-(?=[^\W_]|["“„(])|[^\s()]*[^\W_][^\s()]*')


def folded(text: str) -> str:
    """In lower case, with every character still in its place."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


@dataclass(frozen=True)
class Term:
    """Whole words that follow each other. If `open_ended`, the last may go on."""

    words: tuple[str, ...]
    open_ended: bool

    def spans(self, folded_text: str) -> Iterator[tuple[int, int]]:
        if all(word in folded_text for word in self.words):  # far quicker than the pattern
            yield from (match.span() for match in self._pattern.finditer(folded_text))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        ending = r"[^\W_]*" if self.open_ended else r"(?![^\W_])"
        return re.compile(r"(?<![^\W_])" + r"[\W_]+".join(self.words) + ending)


@dataclass(frozen=True)
class Search:
    """Met where all, any or none of its parts are."""

    needs: Literal["all", "any", "none"]
    parts: tuple["Search | Term", ...]

    def terms(self, wanted: bool = True) -> Iterator[tuple[Term, bool]]:
        """Each with whether it is sought, rather than excluded."""
        wanted ^= self.needs == "none"
        for part in self.parts:
            yield from [(part, wanted)] if isinstance(part, Term) else part.terms(wanted)

    def met(self, holding: Callable[[Term], NDArray[np.bool_]]) -> NDArray[np.bool_]:
        found = [holding(part) if isinstance(part, Term) else part.met(holding) for part in self.parts]
        joined = np.all(found, axis=0) if self.needs == "all" else np.any(found, axis=0)
        return np.asarray(~joined if self.needs == "none" else joined)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the text holds a term that is sought."""
        text = folded(text)
        return sorted({span for term, wanted in self.terms() if wanted for span in term.spans(text)})


def parse_search(searches: Sequence[str]) -> Search:
    """All of them must be met. OR joins its two neighbours, so `a b OR c` needs a, and b or c."""
    search = Search("all", tuple(map(_parse, searches)))
    if sum(len(term.words) for term, _ in search.terms()) > MAX_WORDS:
        raise InvalidInputError(f"A search may hold {MAX_WORDS} words at most.")
    return search


def _parse(text: str) -> Search:
    tokens = [token for token in _TOKEN.findall(text) if token in ("(", ")", "-") or WORD.search(token)]
    if not WORD.search(text):
        raise InvalidInputError("The search holds no word. Give it some letters or digits.")
    if len(tokens) > 3 * MAX_WORDS:  # which also bounds the depth
        raise InvalidInputError(f"A search may hold {MAX_WORDS} words at most.")
    tokens.reverse()
    search = _all(tokens)
    if tokens:
        raise InvalidInputError("The search closes a parenthesis that it did not open.")
    return search


def _all(tokens: list[str]) -> Search:
    parts = [_any(tokens)]
    while tokens and tokens[-1] != ")":
        _take(tokens, "and")
        parts.append(_any(tokens))
    return Search("all", tuple(parts))


def _any(tokens: list[str]) -> Search | Term:
    parts = [_one(tokens)]
    while _take(tokens, "or"):
        parts.append(_one(tokens))
    return Search("any", tuple(parts)) if parts[1:] else parts[0]


def _one(tokens: list[str]) -> Search | Term:
    token = tokens.pop() if tokens else ")"
    if token.lower() in (")", "or", "and"):
        raise InvalidInputError(
            'The search lacks a word beside OR, AND, NOT or a parenthesis. To find "or" itself, quote it.'
        )
    if token in ("-", "NOT"):  # in lower case it is a word, as in "not working"
        return Search("none", (_one(tokens),))
    if token == "(":
        inner = _all(tokens)
        if not _take(tokens, ")"):
            raise InvalidInputError("The search opens a parenthesis that it does not close.")
        return inner
    return Term(tuple(WORD.findall(folded(token))), token.rstrip('"“”').endswith("*"))


def _take(tokens: list[str], token: str) -> bool:
    return bool(tokens and tokens[-1].lower() == token and tokens.pop())
