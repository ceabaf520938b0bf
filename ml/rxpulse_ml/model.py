"""A trained model as it is stored: an immutable folder of files with a manifest that vouches for them."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from rxpulse_ml.errors import DamagedModelError
from rxpulse_ml.labels import Aspect, Task
from rxpulse_ml.recipes.base import Classifier
from rxpulse_ml.recipes.catalog import build

MANIFEST_FILE = "manifest.json"
TRAINED_ON_FILE = "trained-on.npy"
SHIPPED_MODEL = Path(__file__).parent / "shipped" / "linear"

FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class TrainingData(BaseModel):
    fingerprint: str
    train: int
    validation: int
    test: int


class Manifest(BaseModel):
    format: Literal[1] = 1
    recipe: FileName
    settings: dict[str, Any]
    seed: int
    aspects: tuple[Aspect, ...]
    classes: Literal[2, 3]
    created_at: datetime
    data: TrainingData
    metrics: dict[Aspect, dict[str, Any]] = Field(description="Measured on the permanent test part.")
    share_error: dict[Aspect, list[float]] = Field(description="Per label; widens the text intervals.")
    libraries: dict[str, str]
    files: dict[FileName, str] = Field(description="The SHA-256 of each file.")

    @property
    def task(self) -> Task:
        return Task(self.aspects, self.classes)


@dataclass(frozen=True)
class Model:
    version: str
    manifest: Manifest
    classifier: Classifier[Any]
    trained_on: NDArray[np.int64]  # sorted hashes of the training texts

    def was_trained_on(self, hashes: NDArray[np.int64]) -> NDArray[np.bool_]:
        places = np.searchsorted(self.trained_on, hashes).clip(max=len(self.trained_on) - 1)
        return np.asarray(self.trained_on[places] == hashes)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> tuple[str, Manifest]:
    """The version's name and its manifest. The name hashes the manifest, which hashes every file."""
    try:
        content = (folder / MANIFEST_FILE).read_bytes()
        manifest = Manifest.model_validate_json(content)
    except (OSError, ValidationError):
        raise _damaged(folder, f"{MANIFEST_FILE} is missing or unreadable") from None
    return f"{manifest.recipe}-{sha256(content).hexdigest()[:10]}", manifest


def load_model(folder: Path = SHIPPED_MODEL) -> Model:
    """Check every file against the manifest, then load."""
    version, manifest = read_manifest(folder)
    for name, expected in manifest.files.items():
        if not (folder / name).is_file() or checksum(folder / name) != expected:
            raise _damaged(folder, f"{name} is missing or does not match its checksum")
    classifier = build(manifest.recipe, manifest.task, manifest.settings, manifest.seed)
    classifier.load(folder)
    return Model(version, manifest, classifier, np.load(folder / TRAINED_ON_FILE, allow_pickle=False))


def _damaged(folder: Path, cause: str) -> DamagedModelError:
    return DamagedModelError(f"Model {folder.name} is damaged: {cause}. Restore its folder or train again.")
