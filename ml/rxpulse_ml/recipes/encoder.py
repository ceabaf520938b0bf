"""Any Hugging Face encoder, fine-tuned on the stars and served from ONNX."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat
from tokenizers import Tokenizer

from rxpulse_ml.examples import Examples
from rxpulse_ml.labels import Task
from rxpulse_ml.networks.settings import Schedule
from rxpulse_ml.progress import Progress, silent
from rxpulse_ml.recipes.base import Classifier, RecipeSettings
from rxpulse_ml.recipes.catalog import build
from rxpulse_ml.recipes.stars import OUTPUTS, StarClassifier
from rxpulse_ml.text.repair import without_masks

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_LONGEST_WINDOW = 512
_WORTH_THINNING = 20_000
_CAPITALS = re.compile(r"[A-Z][A-Z']+")


class EncoderSettings(Schedule, RecipeSettings):
    cleaning: tuple[()] = ()
    encoder: str = Field(DEFAULT_ENCODER, description="A name on the Hugging Face hub, or a folder.")
    epochs: int = Field(1, ge=1)
    learning_rate: PositiveFloat = Field(1.4e-4, description="Base-sized encoders want about 3e-5.")
    batch_size: int = Field(32, ge=1)
    training_pieces: int = Field(160, ge=8, description="Training keeps a long text's start and end.")
    skip_easy: float = Field(
        0.3, ge=0, le=0.5, description="In a large set, the share of texts to leave out among the easiest."
    )
    most_texts: int | None = Field(None, ge=1, description="Train on a sample, if all would take too long.")
    frozen_layers: int = Field(0, ge=0, description="The lowest layers stay as they are, which saves time.")
    precise: bool = Field(False, description="Serve a third of the weights in 32 bits, for deep encoders.")
    linear_share: float = Field(
        0, ge=0, lt=1, description="The weight in an answer of a linear model, which learns from every text."
    )


class EncoderClassifier(StarClassifier[EncoderSettings]):
    settings_type = EncoderSettings
    serving_settings = ("precise", "linear_share")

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
        chosen = self._chosen(train)
        network = Encoder(body, OUTPUTS)
        network.freeze(self.settings.frozen_layers)
        fine_tune(
            network,
            [self._start_and_end(text) for text in chosen.texts],
            star_targets(chosen),
            self.settings,
            self.seed,
            self.checkpoint(train),
            lambda done: progress(0.02 + 0.96 * done, "fine-tuning the encoder"),
        )
        if self.settings.linear_share:
            self._linear.fit(train, validation, silent)
        self.serve(to_int8_onnx(network, precise=self.settings.precise), validation)

    def windows(self, text: str) -> list[list[int]]:
        first = self._tokenizer.encode(_plain(text))
        return [window.ids or [0] for window in (first, *first.overflowing)]

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "tokenizer.json").write_bytes(self._tokenizer.to_str().encode())
        if self.settings.linear_share:
            self._linear.save(folder)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        if self.settings.linear_share:
            self._linear.load(folder)

    @cached_property
    def _linear(self) -> Classifier[Any]:
        return build("linear", self.task, seed=self.seed)  # its import is slow, and few models need it

    def _features(self, texts: Sequence[str]) -> NDArray[np.float32]:
        features = super()._features(texts)
        if share := self.settings.linear_share:
            features[:, :, :-1] *= 1 - share
            features[:, :, :-1] += share * np.log(self._linear.probabilities(texts).clip(min=1e-9))
        return features

    def _start_and_end(self, text: str) -> list[int]:
        ids, half = self.windows(text)[0], self.settings.training_pieces // 2
        return ids if len(ids) <= 2 * half else ids[:half] + ids[-half:]

    def _chosen(self, train: Examples) -> Examples:
        """Texts that a linear model is already sure of teach the least for their cost."""
        random = np.random.default_rng(self.seed)
        kept = 1 - self.settings.skip_easy if len(train) >= _WORTH_THINNING else 1
        pool = judged_from = train
        if self.settings.most_texts and (size := int(self.settings.most_texts / kept)) < len(train):
            pool, rest = map(train.take, np.split(random.permutation(len(train)), [size]))
            # A model that has seen a text doubts it when its rating is odd, and so would favour odd ratings.
            judged_from = rest if len(rest) >= len(pool) else train
        if kept == 1:
            return pool
        judge = build("linear", Task(self.task.aspects[:1], self.task.classes), seed=self.seed)
        judge.fit(judged_from, judged_from, silent)
        ease = judge.probabilities(pool.texts)[:, 0].max(axis=1).argsort().argsort() / len(pool)
        # The chance of being left out rises with ease, and some of the easiest stay.
        ease += random.normal(0, 0.15, len(pool))
        return pool.take(np.flatnonzero(ease <= np.quantile(ease, kept)))


def _plain(text: str) -> str:
    """Some tokenizers shatter words in capitals, and spend pieces on spare spaces."""
    return _CAPITALS.sub(lambda word: word[0].lower(), " ".join(without_masks(text).split()))
