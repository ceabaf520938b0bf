"""Describes the surroundings of each match as features for the status model."""

from collections.abc import Iterator
from functools import cache
from itertools import filterfalse

from rxpulse_ml.side_effects.indications import Indications
from rxpulse_ml.side_effects.matcher import Match
from rxpulse_ml.side_effects.status import Features
from rxpulse_ml.side_effects.vocabulary import entries
from rxpulse_ml.side_effects.words import STOP

_REACH = 25  # words; bounds the work in a text without full stops
_NEAR = 6


def features_of(words: list[str], matches: list[Match], known: Indications) -> Iterator[Features]:
    kinds = _kinds()
    cues = list(map(_cues().get, words))
    anywhere = set(filter(None, cues))
    if known.drug_words and "DRUG" in anywhere:
        for place in [place for place, cue in enumerate(cues) if cue == "DRUG"]:
            cues[place] = "OWN" if words[place] in known.drug_words else "OTHER"
        anywhere = set(filter(None, cues))
    whole = [f"density {min(len(words) // len(matches), 64).bit_length()}"]
    if "EFFECT" in anywhere:
        first = cues.index("EFFECT")
        whole.append(f"effects denied {'NOT' in cues[max(first - 5, 0) : first]}")
    seen: set[str] = set()
    for group in _lists(words, matches):
        around, nearest = _around(words, cues, group[0][0], group[-1][1])
        illnesses = [kinds.get(match[2]) for match in group].count("illness")
        shared = [*whole, *nearest, f"list {min(len(group), 4)} {min(illnesses, 2)}"]
        for start, end, concept in group:
            kind = kinds.get(concept, "effect")
            role = "treated" if concept in known.treated else "related" if concept in known.related else ""
            own = (
                "concept " + concept,
                "wording " + " ".join(words[start:end]),
                "before " + (words[start - 1] if start else STOP),
                "after " + (words[end] if end < len(words) else STOP),
                f"role {role or bool(known.treated)} {kind}",
                "role " + role,
                f"again {concept in seen} {kind}",
            )
            yield [("own", own), ("anywhere", anywhere), (kind, shared), *around]
            seen.add(concept)


def _lists(words: list[str], matches: list[Match]) -> Iterator[list[Match]]:
    """Matches that are listed together, and so share what stands before and after the list."""
    group = [matches[0]]
    for match in matches[1:]:
        if match[0] - group[-1][1] > 4 or not _skipped("in lists").issuperset(words[group[-1][1] : match[0]]):
            yield group
            group = []
        group.append(match)
    yield group


def _around(words: list[str], cues: list[str | None], start: int, end: int) -> tuple[Features, list[str]]:
    """Features of a list's sentence, and the nearest few, to be paired with the kind of concept."""
    left = _to_stop(words[max(start - _REACH, 0) : start][::-1])
    right = _to_stop(words[end : end + _REACH])
    opening = start - len(left)
    left_cues = [*filter(None, cues[opening:start][::-1]), STOP, STOP]
    right_cues = [*filter(None, cues[end : end + len(right)]), STOP, STOP]
    lead = [*filterfalse(_skipped("before lists").__contains__, left[:10]), STOP, STOP, STOP]
    tail = [*right[:2], STOP, STOP]
    governor = next(filterfalse(_skipped("in denials").__contains__, left), STOP)
    phrases = (
        f"lead {lead[1]} {lead[0]}",
        f"lead {lead[2]} {lead[1]} {lead[0]}",
        f"tail {tail[0]} {tail[1]}",
        "shape " + " ".join([cue or "_" for cue in cues[max(start - 3, opening) : start]]),
        f"cues {left_cues[0]} _ {right_cues[0]}",
        f"cues _ {right_cues[0]} {right_cues[1]}",
    )
    nearest = [
        "governor " + _cues().get(governor, governor),
        "lead " + lead[0],
        "tail " + tail[0],
        f"cues {left_cues[0]} _",
        f"cues {left_cues[1]} {left_cues[0]} _",
        "cues _ " + right_cues[0],
        f"place {min(opening, 127).bit_length() // 2}",
    ]
    return [
        ("phrase", phrases),
        ("left", {*left[:_NEAR], *left_cues}),
        ("right", {*right[:_NEAR], *right_cues}),
        ("earlier", set(filter(None, cues[max(opening - 15, 0) : opening]))),
    ], nearest


def _to_stop(words: list[str]) -> list[str]:
    return words[: words.index(STOP)] if STOP in words else words


@cache
def _cues() -> dict[str, str]:
    drugs = [names for file in ("drug_names.txt", "product_names.txt") for _, _, names in entries(file)]
    cues = dict.fromkeys(" ".join(drugs).split(), "DRUG")
    for section, cue, words in entries("cues.txt"):
        if section == "cues":
            cues |= dict.fromkeys(words.split(), cue)
    return cues


@cache
def _kinds() -> dict[str, str]:
    kinds = [(kind, concepts) for section, kind, concepts in entries("cues.txt") if section == "kinds"]
    return {concept: kind for kind, concepts in kinds for concept in concepts.split(", ")}


@cache
def _skipped(where: str) -> frozenset[str]:
    return frozenset(next(words for _, key, words in entries("cues.txt") if key == where).split())
