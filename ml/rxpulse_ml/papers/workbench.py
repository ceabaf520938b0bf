"""What both reproductions share: checkpoints, word vectors and tables."""

import json
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from rxpulse_ml.evaluation.results import Spread
from rxpulse_ml.evaluation.runner import predict_folds
from rxpulse_ml.evaluation.scores import fold_scores
from rxpulse_ml.evaluation.splits import Fold
from rxpulse_ml.examples import Examples
from rxpulse_ml.features.vectors import train_word2vec
from rxpulse_ml.labels import Task
from rxpulse_ml.progress import Progress
from rxpulse_ml.recipes.catalog import build_to_train
from rxpulse_ml.text.cleaning import Step, WordReader

Scores = dict[str, Spread]

_SCORES = TypeAdapter(list[Scores])


class Table(BaseModel):
    title: str
    headings: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        lines = [self.headings, ["---"] * len(self.headings), *self.rows]
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def points(score: Spread, *, spread: bool = False) -> str:
    return f"{100 * score.mean:.1f}" + (f" ± {100 * score.std:.1f}" if spread else "")


class Workbench:
    """Keeps each finished experiment in a folder, so an interrupted run goes on where it stopped."""

    def __init__(self, folder: Path, seed: int, progress: Progress) -> None:
        self.seed = seed
        self._folder = folder / "checkpoints"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._progress = progress

    def scores(
        self,
        title: str,
        recipe: str,
        task: Task,
        folds: Sequence[Fold],
        settings: Mapping[str, Any] | None = None,
    ) -> Scores:
        return self.scores_by_set(title, recipe, task, [folds], settings)[0]

    def scores_by_set(
        self,
        title: str,
        recipe: str,
        task: Task,
        sets: Sequence[Sequence[Fold]],
        settings: Mapping[str, Any] | None = None,
    ) -> list[Scores]:
        """The sets differ only in their test rows, so each fold is fitted once for all of them."""
        empty = build_to_train(recipe, task, settings, self.seed)
        data = [part.fingerprint() for folds in sets for fold in folds for part in fold]
        path = self._path(".json", recipe, empty.settings.model_dump(), task.aspects, task.classes, data)
        if not path.exists():
            joined = [
                Fold(same[0].train, Examples.join(*(f.test for f in same)))
                for same in zip(*sets, strict=True)
            ]
            answers = predict_folds(
                empty, joined, lambda done, step: self._progress(done, f"{title}: {step}")
            )
            results = []
            for folds in sets:
                sizes = [len(fold.test) for fold in folds]
                results.append(fold_scores(folds, [a[:n] for a, n in zip(answers, sizes, strict=True)], task))
                answers = [a[n:] for a, n in zip(answers, sizes, strict=True)]
            path.with_suffix(".part").write_bytes(_SCORES.dump_json(results))
            path.with_suffix(".part").replace(path)
        return _SCORES.validate_json(path.read_bytes())

    def vectors(self, algorithm: str, texts: Examples, cleaning: Sequence[Step], dimensions: int) -> str:
        """Train word2vec, and return the file for a recipe's `vectors` setting."""
        path = self._path(".bin", algorithm, texts.fingerprint(), cleaning, dimensions)
        if not path.exists():
            self._progress(0, "reading words")
            trained = train_word2vec(
                algorithm, list(WordReader(cleaning)(texts.texts)), dimensions, self.seed, self._progress
            )
            trained.save_word2vec_format(str(path.with_suffix(".part")), binary=True)
            path.with_suffix(".part").replace(path)
        return str(path.resolve())

    def _path(self, suffix: str, *inputs: object) -> Path:
        return self._folder / f"{sha256(json.dumps([self.seed, inputs]).encode()).hexdigest()[:20]}{suffix}"
