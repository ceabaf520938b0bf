"""How far findings agree with labels, and the thresholds at which they agree best."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence

from rxpulse_ml.story.decoding import stories_of
from rxpulse_ml.story.doses import doses_at
from rxpulse_ml.story.findings import REASONS, Story
from rxpulse_ml.story.inputs import Reading
from rxpulse_ml.story.lexicon.words import pieces_of, words_of
from rxpulse_ml.story.manifest import Score, Thresholds
from rxpulse_ml.story.outputs import OTHER
from rxpulse_ml.story.training.labels import Labelled, Labels

# What a review says, by measure. A measure compares these sets, review by review.
Claims = dict[str, set[Hashable]]

_MEASURE_OF: dict[str, str] = {
    "experienced": "side effects",
    "mention": "other statuses",
    "stopped": "stopped",
    "switch": "switches",
    "topic": "topics",
    "dose": "doses",
    **dict.fromkeys(map(str, REASONS), "reasons"),
}
_WANTED_PRECISION = 0.9
_BIAS_PENALTY = 0.15
_BIAS_PENALTY_OF_REASONS = 1  # their shares are set against each other, so counts come first
_COMMON = 30
_FEWEST_LABELS = 20  # for a reason to get a threshold of its own


def labelled_claims(labelled: Labelled) -> Claims:
    text, labels = labelled.review.text, labelled.labels
    pairs = {(concept, status) for _, _, concept, status in labels.mentions if concept != OTHER}
    ways = {"from": labels.switched_from, "to": labels.switched_to}
    numbers = [next((at for at in range(*span) if text[at].isdigit()), span[0]) for span in labels.doses]
    claims: Claims = {
        "stopped": {True} if labels.course == "stopped" else set(),
        "continuing": {True} if labels.course == "continuing" else set(),
        "reasons": set(labels.reasons),
        "switches": {
            (way, *words_of(pieces_of(text[span[0] : span[1]]))[:1]) for way in ways for span in ways[way]
        },
        "switch reasons": {
            (*words_of(pieces_of(text[start:end]))[:1], reason)
            for start, end, _, reason in ways["from"]
            if reason
        },
    }
    if not labels.whole:
        return claims
    return claims | {
        "side effects": {concept for concept, status in pairs if status == "experienced"},
        "other statuses": {pair for pair in pairs if pair[1] != "experienced"},
        "topics": {topic for _, _, topic in labels.topics},
        "doses": {dose.amount for dose in doses_at(text, numbers)},
    }


def found_claims(labelled: Labelled, story: Story) -> Claims:
    course = story.course
    labels = Labels(
        course=course.status,
        reasons=list(course.reasons),
        mentions=[mention[:4] for mention in story.mentions],
        switched_from=[(start, end, "", reason) for start, end, reason in course.switched_from],
        switched_to=[(start, end, "", reason) for start, end, reason in course.switched_to],
        topics=[topic[:3] for topic in story.topics],
        doses=[dose[:2] for dose in story.doses],
    )
    return labelled_claims(Labelled(labelled.review, labels))


def common_effects(training: Iterable[Labelled]) -> set[Hashable]:
    """The side effects that the most training reviews report."""
    counts = Counter(
        concept
        for one in training
        for concept in sorted(labelled_claims(one).get("side effects", ()), key=str)
    )
    return {concept for concept, _ in counts.most_common(_COMMON)}


def score(
    wanted: Sequence[Claims], given: Sequence[Claims], measure: str, only: Collection[Hashable] | None = None
) -> Score:
    """Over the reviews that were labelled for the measure."""
    right = labelled = found = 0
    for gold, claims in zip(wanted, given, strict=True):
        if measure not in gold:
            continue
        one, other = (
            {claim for claim in side[measure] if only is None or claim in only} for side in (gold, claims)
        )
        right, labelled, found = right + len(one & other), labelled + len(one), found + len(other)
    return score_of(right / max(found, 1), right / max(labelled, 1), labelled)


def score_of(precision: float, recall: float, labelled: int) -> Score:
    f1 = 2 * precision * recall / (precision + recall or 1)
    return Score(precision=round(precision, 3), recall=round(recall, 3), f1=round(f1, 3), labelled=labelled)


def choose_thresholds(
    validation: Sequence[Labelled],
    readings: Sequence[Reading],
    concepts: Sequence[str],
    common: set[Hashable],
) -> Thresholds:
    """The best F1 of each measure, less a penalty for finding too many or too few, which would bias counts.

    Side effects get quoted, so there precision comes first.
    """
    wanted = list(map(labelled_claims, validation))

    def best(fixed: dict[str, float]) -> dict[str, float]:
        merits: dict[str, dict[float, float]] = {name: {} for name in _MEASURE_OF if name not in fixed}
        for least in (step / 100 for step in range(25, 71, 5)):
            stories = stories_of(readings, concepts, _thresholds(dict.fromkeys(merits, least) | fixed))
            given = [found_claims(*pair) for pair in zip(validation, stories, strict=True)]
            for name, merit in merits.items():
                found = score(wanted, given, _MEASURE_OF[name], {name} if name in REASONS else None)
                weight = _BIAS_PENALTY_OF_REASONS if name in REASONS else _BIAS_PENALTY
                penalty = weight * abs(found.precision - found.recall)
                if name == "experienced":
                    penalty = max(
                        _WANTED_PRECISION - score(wanted, given, "side effects", common).precision, 0
                    )
                merit[least] = found.f1 - penalty
        return fixed | {name: max(merit, key=merit.__getitem__) for name, merit in merits.items()}

    counts = Counter(reason for one in validation for reason in one.labels.reasons)
    rare = {
        str(reason): usual
        for reason, usual in Thresholds().reasons.items()
        if counts[reason] < _FEWEST_LABELS
    }
    # A reason, or a switch to another drug, is given only for a stop, so that threshold is settled first.
    return _thresholds(best(rare | {"stopped": best(rare)["stopped"]}))


def _thresholds(least: dict[str, float]) -> Thresholds:
    return Thresholds.model_validate(least | {"reasons": {reason: least[reason] for reason in REASONS}})
