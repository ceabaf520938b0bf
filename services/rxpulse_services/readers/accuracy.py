"""What is on record of the reader's accuracy, in words."""

from collections.abc import Mapping
from functools import cache

from rxpulse_ml.story.findings import REASONS
from rxpulse_ml.story.manifest import read_manifest
from rxpulse_services.readers.versions import label_of

_REASONS = {f"reason {reason}": reason.replace("_", " ") for reason in REASONS}
_KINDS = {"side effects": "side effects", "stopped": "stopping", "switches": "switches", "topics": "topics"}


@cache  # every course answer asks, and the manifest is a file
def accuracy_of_reasons(reader: str | None) -> str:
    return _accuracy(reader, _REASONS)


def accuracy_of_findings(reader: str | None) -> str:
    return _accuracy(reader, _KINDS | {measure: f"the reason “{name}”" for measure, name in _REASONS.items()})


def _accuracy(reader: str | None, measures: Mapping[str, str]) -> str:
    held_out = read_manifest().held_out
    # During an upgrade the findings are still an earlier reader's, which the manifest does not describe.
    if held_out is None or reader != label_of():
        return "No measure of this reader's accuracy is on record."
    scores = [
        f"{score.precision:.0%} and {score.recall:.0%} for {name}"
        for measure, name in measures.items()
        if (score := held_out.scores.get(measure))
    ]
    return (
        f"On up to {held_out.reviews:,} model-labelled reviews that the reader was not trained on, the share "
        "of its findings that were right, and the share of those labelled that it found, were: "
        f"{'; '.join(scores)}."
    )
