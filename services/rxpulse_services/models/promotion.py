"""Whether a version should take another's place. Only a clear win counts, so that luck cannot swap them."""

from pydantic import Field

from rxpulse_ml.evaluation.comparison import Comparison
from rxpulse_ml.manifest import Manifest


class JudgedComparison(Comparison):
    lost: list[str] = Field(description="What the second version answers and the first does not.")
    better: bool = Field(description="Whether the first wins on satisfaction, and loses nothing.")
    verdict: str


def can_be_production(manifest: Manifest) -> bool:
    return manifest.classes == 3 and "satisfaction" in manifest.aspects


def lost_by(challenger: Manifest, holder: Manifest) -> list[str]:
    aspects = [aspect.replace("_", " ") for aspect in holder.aspects if aspect not in challenger.aspects]
    return aspects + (["the neutral class"] if challenger.classes < holder.classes else [])


def judge(comparison: Comparison, challenger: Manifest, holder: Manifest) -> JudgedComparison:
    """The challenger is the comparison's first version."""
    (first, second), lost = comparison.versions, lost_by(challenger, holder)
    winners = {aspect: result.winner for aspect, result in comparison.aspects.items()}
    worse = [aspect.replace("_", " ") for aspect, winner in winners.items() if winner == second]
    wins = winners.get("satisfaction") == first
    verdict = f"{first} {'beats' if wins else 'does not clearly beat'} {second} on satisfaction."
    if worse:
        verdict += f" It is clearly worse on {', '.join(worse)}."
    if lost:
        verdict += f" It answers less: it lacks {' and '.join(lost)}."
    better = wins and not worse and not lost
    return JudgedComparison(**dict(comparison), lost=lost, better=better, verdict=verdict)
