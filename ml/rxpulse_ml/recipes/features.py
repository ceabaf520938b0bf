"""A text as one row of numbers: n-gram counts, their TF-IDF, or the mean of its words' vectors."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from rxpulse_ml.features.arrays import Arrays
from rxpulse_ml.features.ngrams import NgramCounter, inverse_document_frequency, weigh
from rxpulse_ml.features.vectors import CBOW, VECTORS_HELP, word_vectors
from rxpulse_ml.progress import Progress
from rxpulse_ml.recipes.base import RecipeSettings


class FeatureSettings(RecipeSettings):
    features: Literal["counts", "tfidf", "mean-vectors"] = "counts"
    ngrams: Literal[1, 2] = Field(1, description="The longest n-gram counted.")
    min_texts: int = Field(1, ge=1, description="An n-gram is kept if this many texts hold it.")
    max_features: int | None = Field(None, ge=1)
    vectors: str = Field(CBOW, description=VECTORS_HELP)
    dimensions: int = Field(100, ge=1, le=1000, description="Of vectors that are trained here.")


class Features:
    """Which of the three it is follows from the arrays that it holds."""

    def __init__(self, words: list[str], arrays: Arrays) -> None:
        self.words = words
        self.arrays = arrays
        self._counter = NgramCounter(words, arrays.get("pairs"))

    @classmethod
    def learn(
        cls, documents: Sequence[list[str]], settings: FeatureSettings, seed: int, progress: Progress
    ) -> tuple["Features", Any]:
        """Also returns the documents' own rows."""
        if settings.features == "mean-vectors":
            most = settings.max_features or 100_000
            vectors = word_vectors(settings.vectors, documents, settings.dimensions, most, seed, progress)
            features = cls(vectors.words, {"vectors": vectors.table})
            return features, features.rows(documents)
        progress(0, "counting n-grams")
        counter, counts = NgramCounter.learn(
            documents, settings.min_texts, pairs=settings.ngrams == 2, most=settings.max_features
        )
        arrays: Arrays = {"pairs": counter.pairs}
        if settings.features == "tfidf":
            arrays["idf"] = inverse_document_frequency(counts)
        features = cls(counter.words, arrays)
        return features, features._from_counts(counts)

    def rows(self, documents: Iterable[list[str]]) -> Any:
        return self._from_counts(self._counter.count(documents))

    def _from_counts(self, counts: Any) -> Any:
        if "vectors" in self.arrays:
            return counts @ self.arrays["vectors"] / np.maximum(counts.sum(axis=1), 1)[:, None]
        return weigh(counts, self.arrays["idf"], sublinear=False) if "idf" in self.arrays else counts
