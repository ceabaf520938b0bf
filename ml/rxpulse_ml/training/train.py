"""Train a recipe on the permanent split, measure it on the test part and write the model's folder."""

import sys
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.examples import UNLABELLED, Examples
from rxpulse_ml.labels import ASPECTS, Aspect, Task
from rxpulse_ml.manifest import MANIFEST_FILE, TRAINED_ON_FILE, Manifest, TrainingData, checksum
from rxpulse_ml.plans import Plan
from rxpulse_ml.progress import Progress, part, silent
from rxpulse_ml.recipes.base import Classifier
from rxpulse_ml.recipes.catalog import build_to_train
from rxpulse_ml.training.metrics import measure, share_error


def _rated_aspects(examples: Examples) -> tuple[Aspect, ...]:
    """The aspects that have any label at all."""
    rated = (examples.labels != UNLABELLED).any(axis=0)
    return tuple(aspect for aspect, present in zip(ASPECTS, rated, strict=True) if present)


def train_model(
    examples: Examples, folder: Path, plan: Plan, progress: Progress = silent, checkpoints: Path | None = None
) -> Manifest:
    """Write a complete model into `folder`, empty or new. By default it learns every rated aspect."""
    chosen = plan.aspects or _rated_aspects(examples)
    task = Task(tuple(aspect for aspect in ASPECTS if aspect in chosen), plan.classes)
    classifier = build_to_train(plan.recipe, task, plan.settings, plan.seed)
    classifier.checkpoints = checkpoints
    examples = examples.labelled_for(task)
    train, validation, test = examples.part("train"), examples.part("validation"), examples.part("test")
    train = train.sample(plan.sample, plan.seed)
    check_trainable(classifier, train)
    _check_measurable(test, task)
    classifier.fit(train, validation, part(progress, 0, 0.9))

    progress(0.9, "measuring on held-out texts")
    folder.mkdir(parents=True, exist_ok=True)
    classifier.save(folder)
    np.save(folder / TRAINED_ON_FILE, np.unique(train.hashes))
    probabilities, targets = classifier.probabilities(test.texts), test.targets(task)
    metrics, errors = {}, {}
    for index, aspect in enumerate(task.aspects):
        rows = np.flatnonzero(targets[:, index] != UNLABELLED)
        answers = targets[rows, index], probabilities[rows, index]
        metrics[aspect] = measure(*answers, task.labels)
        errors[aspect] = share_error(*answers, [test.groups[row] for row in rows])
    libraries = {
        name: version(name) for name in ("numpy", "scipy", "scikit-learn", *classifier.training_needs())
    }
    manifest = Manifest(
        recipe=plan.recipe,
        settings=classifier.settings.model_dump(mode="json"),
        seed=plan.seed,
        aspects=task.aspects,
        classes=task.classes,
        created_at=datetime.now(UTC),
        data=TrainingData(
            fingerprint=examples.fingerprint(), train=len(train), validation=len(validation), test=len(test)
        ),
        metrics=metrics,
        share_error=errors,
        libraries={"python": sys.version.split()[0], **libraries},
        files={path.name: checksum(path) for path in sorted(folder.iterdir())},
    )
    (folder / MANIFEST_FILE).write_bytes(manifest.model_dump_json(indent=2).encode() + b"\n")
    return manifest


def check_trainable(classifier: Classifier[Any], train: Examples) -> None:
    task = classifier.task
    if not task.aspects or not len(train):
        raise InvalidInputError("There are no rated reviews with text to train on. Import or scrape some.")
    for aspect, learned in zip(task.aspects, train.targets(task).T, strict=True):
        for code, label in enumerate(task.labels):
            if code not in learned:
                raise InvalidInputError(
                    f"No training review is {label} on {aspect}. "
                    "Add reviews, or choose other aspects or two classes."
                )
    classifier.check_size(len(train))


def _check_measurable(test: Examples, task: Task) -> None:
    for aspect, held_out in zip(task.aspects, test.targets(task).T, strict=True):
        if (held_out == UNLABELLED).all():
            raise InvalidInputError(
                f"No review rated on {aspect} falls in the held-out tenth, so the model cannot be measured. "
                "Add reviews."
            )
