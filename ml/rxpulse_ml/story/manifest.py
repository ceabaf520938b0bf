"""What is kept beside a reader's weights."""

from pathlib import Path

from pydantic import BaseModel

from rxpulse_ml.story.findings import REASONS, Reason

SHIPPED = Path(__file__).parent / "shipped"


class Thresholds(BaseModel, frozen=True):
    """The least chance at which each finding is given. Training chooses them on the validation reviews."""

    experienced: float = 0.5
    mention: float = 0.4  # of any other status
    stopped: float = 0.5
    reasons: dict[Reason, float] = dict.fromkeys(REASONS, 0.4)
    switch: float = 0.4
    topic: float = 0.5
    dose: float = 0.5


class Score(BaseModel, frozen=True):
    precision: float
    recall: float
    f1: float
    labelled: int  # over all labellings that were scored


class HeldOut(BaseModel):
    """Measured by benchmarks/side_effects.py, on reviews that played no part in training."""

    reviews: int
    scores: dict[str, Score]


class ReaderManifest(BaseModel):
    concepts: list[str]
    thresholds: Thresholds
    teacher: str
    labelled_reviews: int
    distilled_reviews: int
    held_out: HeldOut | None = None

    def save(self, folder: Path) -> None:
        (folder / "manifest.json").write_text(self.model_dump_json(indent=1) + "\n", "utf-8")


def read_manifest(folder: Path = SHIPPED) -> ReaderManifest:
    return ReaderManifest.model_validate_json((folder / "manifest.json").read_bytes())
