"""Any Hugging Face encoder, fine-tuned on the stars and served from ONNX."""

from pathlib import Path

import numpy as np
from pydantic import Field, PositiveFloat
from tokenizers import Tokenizer

from rxpulse_ml.examples import Examples
from rxpulse_ml.labels import Task
from rxpulse_ml.progress import Progress, silent
from rxpulse_ml.recipes.base import RecipeSettings
from rxpulse_ml.recipes.linear import LinearClassifier, LinearSettings
from rxpulse_ml.recipes.stars import OUTPUTS, StarClassifier
from rxpulse_ml.text import without_masks

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_LONGEST_WINDOW = 512
_WORTH_THINNING = 20_000


class EncoderSettings(RecipeSettings):
    cleaning: tuple[()] = ()
    encoder: str = Field(DEFAULT_ENCODER, description="A name on the Hugging Face hub, or a folder.")
    epochs: int = Field(1, ge=1)
    learning_rate: PositiveFloat = Field(1.4e-4, description="Base-sized encoders want about 3e-5.")
    batch_size: int = Field(32, ge=1)
    training_pieces: int = Field(160, ge=8, description="Training keeps a long text's start and end.")
    skip_easy: float = Field(
        0.3, ge=0, le=0.5, description="In a large set, the share of texts to leave out among the easiest."
    )


class EncoderClassifier(StarClassifier[EncoderSettings]):
    settings_type = EncoderSettings

    def training_needs(self) -> tuple[str, ...]:
        return ("torch", "onnx", "transformers")

    def fit(self, train: Examples, validation: Examples, progress: Progress) -> None:
        import torch

        from rxpulse_ml.networks.encoder import Encoder, fine_tune, load_pretrained
        from rxpulse_ml.networks.export import to_int8_onnx
        from rxpulse_ml.networks.stars import star_targets

        progress(0, "loading the encoder")
        torch.manual_seed(self.seed)
        body, tokenizer = load_pretrained(self.settings.encoder)
        positions = getattr(body.config, "max_position_embeddings", _LONGEST_WINDOW)
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        # RoBERTa keeps two positions for itself.
        self._tokenizer.enable_truncation(min(positions - 2, _LONGEST_WINDOW))
        checkpoint, train = self.checkpoint(train), self._thinned(train)
        network = Encoder(body, OUTPUTS)
        fine_tune(
            network,
            [self._start_and_end(text) for text in train.texts],
            star_targets(train),
            self.settings,
            self.seed,
            checkpoint,
            lambda done: progress(0.02 + 0.96 * done, "fine-tuning the encoder"),
        )
        self.serve(to_int8_onnx(network), validation)

    def windows(self, text: str) -> list[list[int]]:
        first = self._tokenizer.encode(without_masks(text))
        return [window.ids or [0] for window in (first, *first.overflowing)]

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "tokenizer.json").write_bytes(self._tokenizer.to_str().encode())

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def _start_and_end(self, text: str) -> list[int]:
        ids, half = self.windows(text)[0], self.settings.training_pieces // 2
        return ids if len(ids) <= 2 * half else ids[:half] + ids[-half:]

    def _thinned(self, train: Examples) -> Examples:
        """Texts that a linear model is already sure of teach the least for their cost."""
        if not self.settings.skip_easy or len(train) < _WORTH_THINNING:
            return train
        linear = LinearClassifier(Task(self.task.aspects[:1], self.task.classes), LinearSettings(), self.seed)
        linear.fit(train, train, silent)
        ease = linear.probabilities(train.texts)[:, 0].max(axis=1).argsort().argsort() / len(train)
        # The chance of being left out rises with ease, and some of the easiest stay.
        ease += np.random.default_rng(self.seed).normal(0, 0.15, len(train))
        return train.take(np.flatnonzero(ease < np.quantile(ease, 1 - self.settings.skip_easy)))
