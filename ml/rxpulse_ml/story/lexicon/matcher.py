"""Finds the vocabulary's wordings among a text's words."""

from functools import cache

from rxpulse_ml.story.lexicon.entries import IGNORED
from rxpulse_ml.story.lexicon.patterns import Node, Patterns

# First word, the word after the last, and the concept.
Match = tuple[int, int, str]
Words = list[str | None]

_LONGEST = 12  # words; keeps the time linear
_NEGATIONS = frozenset(["no", "not", "never", "dont", "didnt", "zero", "little", "less", "without"])
_JOINERS = frozenset(["and", "or", ","])


class _State(dict[str | None, "_State | None"]):
    """The patterns that are still alive, and where each word leads. Steps are worked out on first use."""

    __slots__ = ("concept", "nodes")

    def __init__(self, nodes: frozenset[Node], concept: str | None) -> None:
        super().__init__({None: None})  # also makes a state true, unlike a dead end
        self.nodes = nodes
        self.concept = concept

    def __missing__(self, word: str) -> "_State | None":
        reached = [target for node in self.nodes for target in node.edges.get(word, ())]
        waiting = [node for node in self.nodes if word in node.skips]
        ranked = [node.ranked_concept for node in reached if node.ranked_concept]
        alive = frozenset(node for node in reached + waiting if node.edges)
        self[word] = _state(alive, min(ranked)[1] if ranked else None) if alive or ranked else None
        return self[word]


_state = cache(_State)


class Matcher:
    def __init__(self) -> None:
        patterns = Patterns()
        self.words = patterns.words
        self._known = {word: word for word in patterns.words}
        self._soft = patterns.soft
        self._parts = patterns.phrases("$part")[0][0]
        self._start = _State(frozenset([patterns.root]), None)

    def find(self, written: list[str]) -> list[Match]:
        """The longest matches from left to right. They never overlap."""
        # All unknown words are alike, so no text can make the states grow without end.
        words = [*map(self._known.get, written), None]
        found: list[Match] = []
        free = 0
        for start in [
            place
            for place, state in enumerate(map(self._start.__getitem__, words))
            if state and (state.concept or state[words[place + 1]])
        ]:
            if start < free:
                continue
            end, concept = self._longest(words, start)
            if concept and not (words[start] in _NEGATIONS and self._denies(words, start, end)):
                free = end
                if concept != IGNORED:
                    found.append((start, end, concept))
        return self._with_shared_words(words, found)

    def _longest(self, words: Words, start: int) -> tuple[int, str | None]:
        state, end, concept = self._start, start, None
        for place, word in enumerate(words[start : start + _LONGEST], start + 1):
            if (following := state[word]) is None:
                break
            state = following
            if state.concept:
                end, concept = place, state.concept
        return end, concept

    def _denies(self, words: Words, start: int, end: int) -> bool:
        """Tells "no sleep problems" from "no sleep", and "no bad taste" from "no taste"."""
        if self._longest(words, end - 1)[0] > end:
            return True
        return (
            end - start > 2 and words[start + 1] in self._soft and self._longest(words, start + 1)[0] >= end
        )

    def _with_shared_words(self, words: Words, found: list[Match]) -> list[Match]:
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

    def _swapped(self, words: Words, match: Match, part: int, other: int) -> list[Match]:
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
