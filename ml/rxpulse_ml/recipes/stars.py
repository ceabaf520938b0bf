"""What `encoder` and `distilled` share: an 8-bit graph that predicts stars, read as calibrated classes."""

import os
from abc import abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.calibration import fit_calibration
from rxpulse_ml.examples import Examples
from rxpulse_ml.labels import ASPECTS, CLASS_OF_STARS, LABELS
from rxpulse_ml.recipes.base import Classifier, Probabilities, RecipeSettings, softmax

OUTPUTS = len(ASPECTS) * len(CLASS_OF_STARS)
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_FEWEST_PER_THREAD = 4

SettingsT = TypeVar("SettingsT", bound=RecipeSettings)


class StarClassifier(Classifier[SettingsT]):
    @abstractmethod
    def windows(self, text: str) -> list[list[int]]:
        """The whole text as ids, in as many rows as the network needs."""

    @property
    def uses_validation(self) -> bool:
        return True

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        return softmax(np.einsum("tac,acd->tad", self._features(texts), self._calibration))

    def star_probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """By text, each of ASPECTS, and stars. Uncalibrated."""
        logits = np.empty((len(texts), OUTPUTS), np.float32)
        # Prepared beforehand, so that the threads seldom wait for each other's turn at the interpreter.
        waiting = iter([(index, [*map(_as_row, self.windows(text))]) for index, text in enumerate(texts)])

        def work() -> None:
            for index, rows in waiting:
                logits[index] = self._logits(rows)

        threads = min(_CORES, len(texts) // _FEWEST_PER_THREAD)
        if threads > 1:
            with ThreadPoolExecutor(threads) as pool:
                helpers = [pool.submit(work) for _ in range(threads - 1)]
                work()
            for helper in helpers:
                helper.result()
        else:
            work()
        return softmax(logits.reshape(len(texts), len(ASPECTS), len(CLASS_OF_STARS)))

    def save(self, folder: Path) -> None:
        (folder / "network.onnx").write_bytes(self._graph)
        np.save(folder / "calibration.npy", self._calibration)

    def load(self, folder: Path) -> None:
        self._open((folder / "network.onnx").read_bytes())
        self._calibration = np.load(folder / "calibration.npy", allow_pickle=False)

    def serve(self, graph: bytes, validation: Examples) -> None:
        """End training. The graph that will be served is the one that is calibrated."""
        self._open(graph)
        self._calibration = fit_calibration(self._features(validation.texts), validation.targets(self.task))

    def checkpoint(self, train: Examples, suffix: str = ".safetensors") -> Path | None:
        """A path that only a run with the same texts, ratings, settings and seed finds again."""
        described = f"{self.task} {self.settings.model_dump_json()} {self.seed}".encode()
        key = sha256(described + train.hashes.tobytes() + train.labels.tobytes() + train.stars.tobytes())
        return self.checkpoints / f"{key.hexdigest()[:24]}{suffix}" if self.checkpoints else None

    def _features(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """For each aspect of the task, the logarithm of each label's probability, and a constant."""
        members = np.equal.outer(CLASS_OF_STARS, [LABELS.index(label) for label in self.task.labels])
        stars = self.star_probabilities(texts)[:, [ASPECTS.index(aspect) for aspect in self.task.aspects]]
        features = np.ones((*stars.shape[:2], self.task.classes + 1), np.float32)
        features[:, :, :-1] = np.log((stars @ members).clip(min=1e-9))
        return features

    def _logits(self, rows: list[NDArray[np.int64]]) -> Any:
        # 8-bit layers scale their input by its range, so a text must never share a run with another.
        logits = [self._session.run(["logits"], {"ids": row})[0][0] for row in rows]
        return logits[0] if len(rows) == 1 else np.average(logits, axis=0, weights=[row.size for row in rows])

    def _open(self, graph: bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads take a text each, which wastes none on waiting
        self._graph = graph
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _as_row(ids: list[int]) -> NDArray[np.int64]:
    return np.array(ids, dtype=np.int64)[None]
