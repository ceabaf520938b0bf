"""Loading a trained model from its folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.manifest import SHIPPED_MODELS, TRAINED_ON_FILE, Manifest, read_manifest, verify_files
from rxpulse_ml.recipes.base import Classifier
from rxpulse_ml.recipes.catalog import build


@dataclass(frozen=True)
class Model:
    version: str
    manifest: Manifest
    classifier: Classifier[Any]
    trained_on: NDArray[np.int64]  # sorted hashes of the training texts
    folder: Path

    def was_trained_on(self, hashes: NDArray[np.int64]) -> NDArray[np.bool_]:
        places = np.searchsorted(self.trained_on, hashes).clip(max=len(self.trained_on) - 1)
        return np.asarray(self.trained_on[places] == hashes)


def load_model(folder: Path = SHIPPED_MODELS["production"]) -> Model:
    """Check every file against the manifest, then load."""
    version, manifest = read_manifest(folder)
    verify_files(folder, manifest)
    classifier = build(manifest.recipe, manifest.task, manifest.settings, manifest.seed)
    classifier.load(folder)
    trained_on = np.load(folder / TRAINED_ON_FILE, allow_pickle=False)
    return Model(version, manifest, classifier, trained_on, folder)
