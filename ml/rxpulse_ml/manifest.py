"""The manifest that describes a model's folder and vouches for its files."""

from datetime import datetime
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from rxpulse_ml.errors import DamagedModelError
from rxpulse_ml.labels import Aspect, Task

MANIFEST_FILE = "manifest.json"
TRAINED_ON_FILE = "trained-on.npy"
SHIPPED_MODELS = {alias: Path(__file__).parent / "shipped" / alias for alias in ("production", "fast")}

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


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> tuple[str, Manifest]:
    """The version's name and its manifest. The name hashes the manifest, which hashes every file."""
    try:
        content = (folder / MANIFEST_FILE).read_bytes()
        manifest = Manifest.model_validate_json(content)
    except (OSError, ValidationError):
        raise DamagedModelError(folder.name, f"{MANIFEST_FILE} is missing or unreadable") from None
    return f"{manifest.recipe}-{sha256(content).hexdigest()[:10]}", manifest


def verify_files(folder: Path, manifest: Manifest) -> None:
    for name, expected in manifest.files.items():
        if not (folder / name).is_file() or checksum(folder / name) != expected:
            raise DamagedModelError(folder.name, f"{name} is missing or does not match its checksum")
