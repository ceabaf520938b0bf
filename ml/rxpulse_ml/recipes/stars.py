"""What `encoder` and `distilled` share: an 8-bit graph that predicts stars, read as calibrated classes."""

from abc import abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.examples import Examples
from rxpulse_ml.labels import ASPECTS, CLASS_OF_STARS, LABELS
from rxpulse_ml.recipes.base import Classifier, Probabilities, RecipeSettings, softmax
from rxpulse_ml.recipes.calibration import fit_calibration

OUTPUTS = len(ASPECTS) * len(CLASS_OF_STARS)
# Neutral is often a close second. On the corpus's validation part this contrast adds a point of macro F1,
# and costs a tenth of a point of accuracy.
_NEUTRAL_CONTRAST = 1.15
FEWEST_PER_RUN, _MOST_PER_RUN = 12, 32  # for fewer, starting a thread costs more than it saves

SettingsT = TypeVar("SettingsT", bound=RecipeSettings)


@cache
def _cores() -> int:
    """Within a container's CPU quota, which the standard library's counts ignore."""
    from joblib import cpu_count

    return int(cpu_count())


class StarClassifier(Classifier[SettingsT]):
    serving_settings: tuple[str, ...] = ()  # those that leave the network's training as it is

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
        cores = _cores() if len(texts) > FEWEST_PER_RUN else 1
        size = min(max(-(-len(texts) // cores), FEWEST_PER_RUN), _MOST_PER_RUN)
        waiting = iter(range(0, len(texts), size))

        def work() -> None:
            for start in waiting:
                logits[start : start + size] = self._logits(texts[start : start + size])

        threads = min(cores, -(-len(texts) // size))
        with ThreadPoolExecutor(cores) as pool:  # it starts a thread only for what is submitted
            helpers = [pool.submit(work) for _ in range(threads - 1)]
            work()
        for helper in helpers:
            helper.result()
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
        features, targets = self._features(validation.texts), validation.targets(self.task)
        self._calibration = fit_calibration(features, targets, _NEUTRAL_CONTRAST)

    def checkpoint(self, train: Examples, suffix: str = ".safetensors") -> Path | None:
        """A path that only a run with the same texts, ratings, settings and seed finds again."""
        settings = self.settings.model_dump_json(exclude=set(self.serving_settings))
        described = f"{self.task} {settings} {self.seed}".encode()
        key = sha256(described + train.hashes.tobytes() + train.labels.tobytes() + train.stars.tobytes())
        return self.checkpoints / f"{key.hexdigest()[:24]}{suffix}" if self.checkpoints else None

    def _features(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """For each aspect of the task, the logarithm of each label's probability, and a constant."""
        members = np.equal.outer(CLASS_OF_STARS, [LABELS.index(label) for label in self.task.labels])
        stars = self.star_probabilities(texts)[:, [ASPECTS.index(aspect) for aspect in self.task.aspects]]
        features = np.ones((*stars.shape[:2], self.task.classes + 1), np.float32)
        features[:, :, :-1] = np.log((stars @ members).clip(min=1e-9))
        return features

    def _logits(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One run of the graph, during which the interpreter is free for other threads."""
        by_text = list(map(self.windows, texts))
        rows = list(chain.from_iterable(by_text))
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        ids = np.fromiter(chain.from_iterable(rows), np.int64)
        logits: NDArray[np.float32] = self._session.run(None, {"ids": ids, "lengths": lengths})[0][:, 0]
        if len(rows) == len(texts):
            return logits
        firsts = np.cumsum([0, *map(len, by_text[:-1])])
        means = np.add.reduceat(logits * lengths[:, None], firsts) / np.add.reduceat(lengths, firsts)[:, None]
        return np.asarray(means, np.float32)

    def _open(self, graph: bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # each thread takes its own texts, so none waits for another
        self._graph = graph
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
