"""The side effects that a review's writer had."""

from collections.abc import Sequence

from rxpulse_ml.side_effects.vocabulary import concepts
from rxpulse_services.core.errors import NotFoundError
from rxpulse_services.names.ingredients import name_key, names_of
from rxpulse_services.readers.base import Context, Finding, Kind, Reader


def _read(texts: Sequence[str], contexts: Sequence[Context]) -> list[list[Finding]]:
    from rxpulse_ml.side_effects.extract import extract

    return [
        [
            Finding("side_effect", mention.concept, mention.start, mention.end)
            for mention in extract(text, condition, {name for drug in drugs for name in names_of(drug)})
            if mention.status == "experienced"
        ]
        for text, (drugs, condition) in zip(texts, contexts, strict=True)
    ]


def _concept(word: str) -> list[str]:
    if name_key(word) not in concepts():
        raise NotFoundError.among(f"The vocabulary has no side effect {word!r}.", name_key(word), concepts())
    return [name_key(word)]


READER = Reader(
    "story",
    0,
    (Kind("side_effect", "side_effects", "A side effect that the writer had.", concepts, _concept),),
    _read,
)
