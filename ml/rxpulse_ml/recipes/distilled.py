"""A small two-layer LSTM on word pieces, taught by a fine-tuned encoder that is not needed afterwards."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat
from tokenizers import Tokenizer

from rxpulse_ml.examples import Examples
from rxpulse_ml.features.pieces import Pieces
from rxpulse_ml.features.vectors import SKIP_GRAM, train_word2vec
from rxpulse_ml.networks.settings import StudentSchedule
from rxpulse_ml.progress import Progress, part
from rxpulse_ml.recipes.base import RecipeSettings
from rxpulse_ml.recipes.encoder import DEFAULT_ENCODER, EncoderClassifier, EncoderSettings
from rxpulse_ml.recipes.stars import OUTPUTS, StarClassifier
from rxpulse_ml.text.augmentation import fragments

_MIN_TEXTS = 5
_VECTOR_EPOCHS = 4
_VECTOR_SPREAD = 0.4
_ASKED_AT_ONCE = 2000


class DistilledSettings(StudentSchedule, RecipeSettings):
    cleaning: tuple[()] = ()
    teacher: str | None = Field(DEFAULT_ENCODER, description="An encoder; null learns from the stars alone.")
    teacher_share: float = Field(0.6, ge=0, le=1, description="Its weight in a target, against the stars'.")
    fragments: float = Field(1, ge=0, le=10, description="Per text, parts of texts for the teacher to label.")
    vocabulary: int = Field(16_000, ge=100, le=100_000)
    dimensions: int = Field(128, ge=1, le=1000)
    units: int = Field(128, ge=1, le=2000)
    dropout: float = Field(0.15, ge=0, lt=1)
    epochs: int = Field(7, ge=1)
    batch_size: int = Field(96, ge=1)
    learning_rate: PositiveFloat = 4e-3
    compress_from: int = Field(
        50_000, ge=0, description="With this many texts, a quicker network learns to answer like the LSTM."
    )


class DistilledClassifier(StarClassifier[DistilledSettings]):
    settings_type = DistilledSettings
    serving_settings = ("compress_from",)

    def training_needs(self) -> tuple[str, ...]:
        return ("torch", "onnx", "gensim", *(["transformers"] if self.settings.teacher else []))

    def fit(self, train: Examples, validation: Examples, progress: Progress) -> None:
        import torch

        from rxpulse_ml.networks.compact import compress
        from rxpulse_ml.networks.export import to_int8_onnx
        from rxpulse_ml.networks.finishing import finish
        from rxpulse_ml.networks.stars import star_targets
        from rxpulse_ml.networks.student import Student, teach

        settings, texts, targets = self.settings, train.texts, star_targets(train)
        if settings.teacher:
            texts = texts + fragments(texts, int(settings.fragments * len(texts)), Random(self.seed))
            taught = self._ask_teacher(settings.teacher, train, texts, part(progress, 0, 0.75))
            # Where nobody rated, the teacher's answer is the whole target.
            trust = (1 - settings.teacher_share) * targets.sum(axis=2, keepdims=True)
            taught[: len(train)] = trust * targets + (1 - trust) * taught[: len(train)]
            targets, progress = taught, part(progress, 0.75, 1)
        progress(0, "learning word pieces")
        self._pieces = Pieces.learn(train.texts, settings.vocabulary, _MIN_TEXTS)
        vectors = self._vectors(train, part(progress, 0, 0.1))
        torch.manual_seed(self.seed)
        network = Student(torch.from_numpy(vectors), settings.units, OUTPUTS)
        teach(
            network,
            self._pieces,
            texts,
            targets,
            settings,
            self.seed,
            self.checkpoint(train),
            lambda done: progress(0.1 + 0.55 * done, "training the student"),
        )
        finish(
            network,
            self._pieces,
            train.texts,
            self.seed,
            lambda done: progress(0.65 + done / 20, "finishing"),
        )
        if len(train) < settings.compress_from:
            return self.serve(to_int8_onnx(network), validation)
        compact = compress(
            network,
            self._pieces,
            train.texts,
            self.seed,
            self.checkpoint(train, "-compact.safetensors"),
            lambda done: progress(0.7 + 0.3 * done, "compressing"),
        )
        return self.serve(to_int8_onnx(compact), validation)

    def windows(self, text: str) -> list[list[int]]:
        return [self._pieces.ids(text)]

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "tokenizer.json").write_bytes(self._pieces.tokenizer.to_str().encode())

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._pieces = Pieces(Tokenizer.from_file(str(folder / "tokenizer.json")))

    def _ask_teacher(
        self, name: str, train: Examples, texts: list[str], progress: Progress
    ) -> NDArray[np.float32]:
        """The `encoder` recipe at its defaults, so the two share a checkpoint. It sees no held-out text."""
        teacher = EncoderClassifier(self.task, EncoderSettings(encoder=name), self.seed)
        teacher.checkpoints = self.checkpoints

        def ask() -> NDArray[np.float32]:
            teacher.fit(train, train.take(np.arange(0)), part(progress, 0, 0.75))
            answers = []
            for start in range(0, len(texts), _ASKED_AT_ONCE):
                progress(0.75 + 0.25 * start / len(texts), "asking the teacher")
                answers.append(teacher.star_probabilities(texts[start : start + _ASKED_AT_ONCE]))
            return np.concatenate(answers)

        return _kept(teacher.checkpoint(train, f"-answers-{len(texts)}.npy"), ask)

    def _vectors(self, train: Examples, progress: Progress) -> NDArray[np.float32]:
        """Skip-gram vectors of the pieces, centred and scaled to suit the LSTM."""
        names = [str(piece) for piece in range(self._pieces.tokenizer.get_vocab_size())]
        documents = [[names[piece] for piece in self._pieces.ids(text)] for text in train.texts]
        found = train_word2vec(
            SKIP_GRAM, documents, self.settings.dimensions, self.seed, progress, _VECTOR_EPOCHS
        )
        centred = found.vectors - found.vectors.mean(axis=0)
        table = np.zeros((len(names), self.settings.dimensions), dtype=np.float32)
        table[list(map(int, found.index_to_key))] = centred * _VECTOR_SPREAD / (centred.std() or 1)
        return table


def _kept(path: Path | None, compute: Callable[[], NDArray[np.float32]]) -> NDArray[np.float32]:
    """Compute once, for as long as the checkpoint lasts."""
    if path and path.exists():
        return np.asarray(np.load(path, allow_pickle=False))
    result = compute()
    if path:
        np.save(partial := path.with_suffix(".partial.npy"), result)
        partial.replace(path)
    return result
