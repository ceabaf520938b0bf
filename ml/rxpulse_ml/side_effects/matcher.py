"""Finds the vocabulary's wordings among a text's words."""

from functools import cache

from rxpulse_ml.side_effects.patterns import Node, Patterns
from rxpulse_ml.side_effects.vocabulary import IGNORED

# First word, the word after the last, and the concept.
Match = tuple[int, int, str]

_LONGEST = 12  # words; keeps the time linear
_NEGATIONS = frozenset(["no", "not", "never", "dont", "didnt", "zero", "little", "less", "without"])
_JOINERS = frozenset(["and", "or", ","])


class _State:
    """The patterns that are still alive. Steps are worked out on first use, which keeps set-up short."""

    __slots__ = ("concept", "nodes", "steps")

    def __init__(self, nodes: frozenset[Node], concept: str | None) -> None:
        self.nodes = nodes
        self.concept = concept
        self.steps: dict[str, _State | None] = {}


class Matcher:
    def __init__(self) -> None:
        patterns = Patterns()
        self.words = patterns.words
        self._parts = patterns.phrases("$part")[0][0]
        self._first_words = frozenset[str]().union(*(words for words, _ in patterns.root.edges))
        self._start = _State(frozenset([patterns.root]), None)
        self._states: dict[tuple[frozenset[Node], str | None], _State] = {}

    def find(self, words: list[str]) -> list[Match]:
        """The longest matches from left to right. They never overlap."""
        found: list[Match] = []
        free = 0
        first_words = self._first_words
        for start in [place for place, word in enumerate(words) if word in first_words]:
            if start < free:
                continue
            end, concept = self._longest(words, start)
            if not concept:
                continue
            # "No sleep" is an effect, but "no sleep problems" denies one.
            if words[start] in _NEGATIONS and self._longest(words, end - 1)[0] > end:
                continue
            free = end
            if concept != IGNORED:
                found.append((start, end, concept))
        return self._with_shared_words(words, found)

    def _longest(self, words: list[str], start: int) -> tuple[int, str | None]:
        state, end, concept = self._start, start, None
        for place, word in enumerate(words[start : start + _LONGEST], start + 1):
            if word not in self.words:
                break
            following = state.steps[word] if word in state.steps else self._step(state, word)
            if following is None:
                break
            state = following
            if state.concept:
                end, concept = place, state.concept
        return end, concept

    def _step(self, state: _State, word: str) -> _State | None:
        reached = [target for node in state.nodes for words, target in node.edges if word in words]
        ranked = [node.ranked_concept for node in reached if node.ranked_concept]
        waiting = [node for node in state.nodes if word in node.skips]
        key = frozenset(node for node in reached + waiting if node.edges), min(ranked)[1] if ranked else None
        state.steps[word] = self._states.setdefault(key, _State(*key)) if any(key) else None
        return state.steps[word]

    def _with_shared_words(self, words: list[str], found: list[Match]) -> list[Match]:
        """Adds the muscle of "muscle and joint pain" and the legs of "pain in my back and legs"."""
        complete: list[Match] = []
        for index, match in enumerate(found):
            start, end, _ = match
            free = complete[-1][1] if complete else 0
            if words[start] in self._parts and start - 2 >= free and words[start - 1] in _JOINERS:
                complete += self._swapped(words, match, start, start - 2)
            complete.append(match)
            limit = found[index + 1][0] if index + 1 < len(found) else len(words)
            if words[end - 1] in self._parts and end + 1 < limit and words[end] in _JOINERS:
                other = end + 1 + (words[end + 1] == "my")
                complete += self._swapped(words, match, end - 1, other) if other < limit else []
        return complete

    def _swapped(self, words: list[str], match: Match, part: int, other: int) -> list[Match]:
        if words[other] not in self._parts:
            return []
        start, end, own = match
        length, concept = self._longest([*words[start:part], words[other], *words[part + 1 : end]], 0)
        if concept and concept not in (own, IGNORED) and length == end - start:
            return [(other, other + 1, concept)]
        return []


@cache
def matcher() -> Matcher:
    return Matcher()
