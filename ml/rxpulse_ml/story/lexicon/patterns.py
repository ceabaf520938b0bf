"""The vocabulary's patterns as a graph that shares their beginnings. vocabulary.txt explains the notation."""

from dataclasses import dataclass, field
from itertools import product

from rxpulse_ml.story.lexicon.entries import entries

Phrase = tuple[frozenset[str], ...]


@dataclass(eq=False, slots=True)
class Node:
    edges: dict[str, tuple["Node", ...]] = field(default_factory=dict)
    skips: frozenset[str] = frozenset()
    # The rank settles ties between patterns that end on the same word.
    ranked_concept: tuple[int, str] | None = None

    def link(self, words: frozenset[str], target: "Node") -> "Node":
        for word in words:
            self.edges[word] = (*self.edges.get(word, ()), target)
        return self


class Patterns:
    def __init__(self) -> None:
        self.root = Node()
        self._classes = {name: value.split() for _, name, value in entries("classes.txt")}
        self._phrases: dict[str, list[Phrase]] = {}
        self._children: dict[tuple[Node, str], Node] = {}
        self.soft = frozenset(self._classes["soft"])
        self._links = self.soft.union(self._classes["link"])
        for rank, (_, concept, patterns) in enumerate(entries("vocabulary.txt")):
            for pattern in patterns.split(";"):
                for node in self._ends(pattern.replace("~ ", "~").split()):
                    node.ranked_concept = node.ranked_concept or (rank, concept)
        self.words = self._links.union(*{one for slot in self._phrases.values() for p in slot for one in p})

    def phrases(self, slot: str) -> list[Phrase]:
        """What a slot accepts. All its single words share one set."""
        if slot not in self._phrases:
            found = [phrase for choice in slot.split("/") for phrase in self._choice(choice)]
            single = frozenset[str]().union(*(phrase[0] for phrase in found if len(phrase) == 1))
            self._phrases[slot] = [(single,)] * bool(single) + [phrase for phrase in found if len(phrase) > 1]
        return self._phrases[slot]

    def _choice(self, choice: str) -> list[Phrase]:
        if "_" in choice:
            return [sum(parts, ()) for parts in product(*map(self.phrases, choice.split("_")))]
        if choice.startswith("$"):
            return self.phrases("/".join(self._classes[choice[1:]]))
        return [(_forms(choice),)]

    def _ends(self, slots: list[str]) -> list[Node]:
        nodes = [self.root]
        for slot in slots:
            reached = [self._child(node, slot.rstrip("?")) for node in nodes]
            nodes = nodes + reached if slot.endswith("?") else reached
        return nodes

    def _child(self, parent: Node, slot: str) -> Node:
        if (parent, slot) not in self._children:
            child = self._children[parent, slot] = Node(skips=self.soft)
            starts = [parent]
            if slot.startswith("~"):
                starts.append(Node(skips=self._links))
                parent.link(self._links, starts[1])
            for phrase in self.phrases(slot.lstrip("~")):
                node = child
                for words in phrase[:0:-1]:
                    node = Node(skips=self.soft).link(words, node)
                for start in starts:
                    start.link(phrase[0], node)
        return self._children[parent, slot]


def _forms(word: str) -> frozenset[str]:
    if word.endswith("+"):
        word = word[:-1]
        stem = word.removesuffix("e")
        return _forms(word) | {stem + "ed", stem + "ing", word + "ing"}
    if len(word) < 3:
        return frozenset([word])
    if word.endswith(("s", "sh", "ch", "x")):
        return frozenset([word, word + "es"])
    return frozenset([word, word[:-1] + "ies" if word[-1] == "y" and word[-2] not in "aeo" else word + "s"])
