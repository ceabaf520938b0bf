"""The worst mistakes, and accuracy where one of paper 1's five causes of error can be detected."""

import re

import numpy as np
from numpy.typing import NDArray
from simplemma import is_known

from rxpulse_ml.evaluation.results import ErrorAnalysis, Mistake, Subset
from rxpulse_ml.evaluation.words import WordCounts
from rxpulse_ml.labels import Label
from rxpulse_ml.recipes.base import Probabilities

LONG_TEXT_WORDS = 150
_WORST_SHOWN = 20
_NEGATIONS = frozenset(
    {"no", "not", "never", "none", "nothing", "neither", "nor", "without", "cannot", "cant", "wont"}
    | {f"{verb}nt" for verb in ("do", "does", "did", "is", "was", "are", "were", "has", "have", "had")}
    | {"couldnt", "wouldnt", "shouldnt"}
)
_CHAT = frozenset({"lol", "omg", "lmao", "idk", "imo", "imho", "btw", "tbh", "fyi", "wtf"})
# Capitals amid lower case; a text in capitals throughout is shouting.
_CAPITALS = re.compile(r"[a-z]\W+([A-Z]{2,5})s?\W+[a-z]")


def analyse_errors(
    texts: list[str],
    documents: list[list[str]],
    counts: WordCounts,
    targets: NDArray[np.int8],
    probabilities: Probabilities,
    labels: tuple[Label, ...],
) -> ErrorAnalysis:
    # Drug names are in no dictionary either, but they recur.
    rare = np.flatnonzero(counts.holders.sum(axis=0) <= 2)
    misspelt = {w for i in rare if (w := counts.words[i]).isalpha() and len(w) > 3 and not is_known(w, "en")}
    causes = {
        "negation": [not _NEGATIONS.isdisjoint(words) for words in documents],
        "long context": [len(words) >= LONG_TEXT_WORDS for words in documents],
        "question": ["?" in text for text in texts],
        "misspelling": [not misspelt.isdisjoint(words) for words in documents],
        "acronym": [_has_acronym(text, words) for text, words in zip(texts, documents, strict=True)],
    }
    members = {cause: np.array(found, dtype=bool) for cause, found in causes.items()}
    members["none"] = ~np.any(list(members.values()), axis=0)
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    wrong = np.flatnonzero(predicted != targets)
    return ErrorAnalysis(
        by_cause={cause: _subset(targets[rows], predicted[rows]) for cause, rows in members.items()},
        worst=[
            Mistake(
                text=texts[row],
                actual=labels[targets[row]],
                predicted=labels[predicted[row]],
                probability=confidence[row],
                causes=[cause for cause, found in causes.items() if found[row]],
            )
            for row in wrong[np.argsort(-confidence[wrong], kind="stable")[:_WORST_SHOWN]]
        ],
    )


def _has_acronym(text: str, words: list[str]) -> bool:
    # An ordinary word in capitals is emphasis.
    capitals = _CAPITALS.findall(text)
    return not _CHAT.isdisjoint(words) or any(not is_known(word.lower(), "en") for word in capitals)


def _subset(targets: NDArray[np.int8], predicted: NDArray[np.intp]) -> Subset:
    if not len(targets):
        return Subset(n=0, accuracy=None, majority_accuracy=None)
    majority = np.bincount(targets).max() / len(targets)
    return Subset(n=len(targets), accuracy=(targets == predicted).mean(), majority_accuracy=majority)
