"""Two trained models on the same texts."""

from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.examples import UNLABELLED, Examples
from rxpulse_ml.labels import Aspect, Task
from rxpulse_ml.model import Model
from rxpulse_ml.recipes.base import Probabilities
from rxpulse_ml.training.metrics import measure

SIGNIFICANCE = 0.05


class AspectComparison(BaseModel):
    n: int
    metrics: dict[str, dict[str, Any]] = Field(description="By version.")
    only_right: dict[str, int] = Field(description="Texts that this version got right and the other did not.")
    p_value: float = Field(description="McNemar's exact test, two-sided.")
    winner: str | None = Field(description=f"Null unless p is below {SIGNIFICANCE}.")


class Comparison(BaseModel):
    versions: tuple[str, str]
    classes: int = Field(description="2 if either model is binary.")
    aspects: dict[Aspect, AspectComparison]


def compare_models(first: Model, second: Model, examples: Examples) -> Comparison:
    """Measured on the permanent test part, less anything that either model was trained on."""
    from scipy.stats import binomtest  # slow to import, and a server only reads the results

    if first.version == second.version:
        raise InvalidInputError(f"Both names stand for {first.version}. Name two versions.")
    shared = tuple(aspect for aspect in first.manifest.aspects if aspect in second.manifest.aspects)
    task = Task(shared, min(first.manifest.classes, second.manifest.classes))
    test = examples.part("test").labelled_for(task)
    test = test.take(np.flatnonzero(~first.was_trained_on(test.hashes) & ~second.was_trained_on(test.hashes)))
    if not len(test):
        raise InvalidInputError(
            "No held-out review is rated on an aspect that both models know. Add reviews."
        )
    answers = {model.version: _answers(model, task, test.texts) for model in (first, second)}
    aspects = {}
    for index, targets in enumerate(test.targets(task).T):
        if len(rows := np.flatnonzero(targets != UNLABELLED)):
            own = {version: answer[rows, index] for version, answer in answers.items()}
            a, b = (answer.argmax(axis=1) == targets[rows] for answer in own.values())
            wins, losses = int((a & ~b).sum()), int((b & ~a).sum())
            p_value = binomtest(wins, wins + losses).pvalue if wins + losses else 1.0
            aspects[shared[index]] = AspectComparison(
                n=len(rows),
                metrics={
                    version: measure(targets[rows], answer, task.labels) for version, answer in own.items()
                },
                only_right={first.version: wins, second.version: losses},
                p_value=p_value,
                winner=(first if wins > losses else second).version if p_value < SIGNIFICANCE else None,
            )
    return Comparison(versions=(first.version, second.version), classes=task.classes, aspects=aspects)


def _answers(model: Model, task: Task, texts: list[str]) -> Probabilities:
    answers = model.classifier.probabilities(texts)[
        :, [model.manifest.aspects.index(a) for a in task.aspects]
    ]
    if model.manifest.classes > task.classes:
        polar = answers[:, :, ::2] + np.float32(1e-12)
        return np.asarray(polar / polar.sum(axis=2, keepdims=True))
    return answers
