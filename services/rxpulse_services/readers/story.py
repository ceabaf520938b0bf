"""The side effects that a review's writer had."""

from collections.abc import Sequence

from rxpulse_ml.side_effects.vocabulary import concepts
from rxpulse_services.names.ingredients import names_of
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


READER = Reader(
    "story", 0, (Kind("side_effect", "side_effects", "A side effect that the writer had.", concepts),), _read
)
