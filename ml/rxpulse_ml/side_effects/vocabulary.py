"""The concepts, their other names and their groups."""

from functools import cache
from hashlib import sha256

from rxpulse_ml.story.findings import VERSION
from rxpulse_ml.story.lexicon.entries import concepts, entries

__all__ = ["concepts", "fingerprint", "groups", "synonyms"]


@cache
def synonyms() -> dict[str, str]:
    """The concept of each clinical or lay name, in lower case. No synonym is itself a concept or a group."""
    return {name: concept for _, concept, names in entries("synonyms.txt") for name in names.split(", ")}


@cache
def groups() -> dict[str, tuple[str, ...]]:
    """Each group's concepts, in the order of `concepts`. Every body system is a group too."""
    listed = {system: {system} for system in concepts().values()}
    listed |= {group: set(members.split(", ")) for _, group, members in entries("groups.txt")}
    return {
        group: tuple(concept for concept, system in concepts().items() if members & {concept, system})
        for group, members in listed.items()
    }


def fingerprint() -> str:
    """Changes whenever the reader does, so that stored results can be redone."""
    return sha256(str(VERSION).encode()).hexdigest()[:12]
