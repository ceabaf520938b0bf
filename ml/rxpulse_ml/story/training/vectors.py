"""The network's words, with vectors learned from the corpus to start from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from gensim.models import Word2Vec
from numpy.typing import NDArray

from rxpulse_ml.story.inputs import UNKNOWN, stem, subject_of
from rxpulse_ml.story.lexicon.words import pieces_of, words_of
from rxpulse_ml.story.training.corpus import Review

WIDTH = 96
_LEAST_USES = 5


def learn_vectors(reviews: Sequence[Review]) -> tuple[list[str], NDArray[np.float32]]:
    """The vectors begin with rows for padding and for an unknown word."""
    texts = [
        [*subject_of(review.drug_names, review.condition).words, *words_of(pieces_of(review.text))]
        for review in reviews
    ]
    uses = Counter(word for words in texts for word in words)
    texts = [[word if uses[word] >= _LEAST_USES else stem(word) for word in words] for words in texts]
    model = Word2Vec(
        texts,
        vector_size=WIDTH,
        window=4,
        min_count=_LEAST_USES,
        sample=3e-4,
        alpha=0.05,
        epochs=6,
        workers=1,
    )
    vectors = model.wv.get_normed_vectors()
    vectors = (vectors - vectors.mean(axis=0)) * WIDTH**0.5 / 2
    return model.wv.index_to_key, np.pad(vectors, ((UNKNOWN + 1, 0), (0, 0)))
