"""Word vectors: trained with word2vec, or read from a GloVe or word2vec file or from gensim's hub."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.progress import Progress

# word2vec trained on the training texts. Paper 1's SVM settings suit the longer vectors of gensim's default,
# CBOW; skip-gram learns more from little text.
CBOW, SKIP_GRAM = "cbow", "skip-gram"
VECTORS_HELP = f"`{CBOW}` or `{SKIP_GRAM}` trains word2vec here; else a file, or a name on gensim's hub."

_EPOCHS = 10
_MOST_CBOW_EPOCHS = 60
_CBOW_WORDS_WANTED = 10_000_000
_MOST_WORDS_READ = 500_000


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    table: NDArray[np.float32]


def word_vectors(
    source: str, documents: Sequence[list[str]], dimensions: int, most: int, seed: int, progress: Progress
) -> Vectors:
    """At most `most` vectors: first for the documents' commonest words, then the source's own."""
    if source in (CBOW, SKIP_GRAM):
        model = train_word2vec(source, documents, dimensions, seed, progress)
    else:
        progress(0, "reading word vectors")
        path = _locate(source)
        model = _read(path, path.stat().st_mtime_ns)
    used = (word for word, _ in Counter(chain.from_iterable(documents)).most_common() if word in model)
    # Only what the tokeniser can produce is worth keeping.
    others = (word for word in model.index_to_key if word and re.fullmatch("[a-z0-9]+", word))
    words = list(dict.fromkeys(used))
    if not words:
        raise InvalidInputError(
            "The word vectors share no word with the texts. Use English, lower-case vectors."
        )
    words = list(dict.fromkeys(chain(words, others)))[:most]
    return Vectors(words, np.asarray(model[words], dtype=np.float32))


def train_word2vec(
    algorithm: str,
    documents: Sequence[list[str]],
    dimensions: int,
    seed: int,
    progress: Progress,
    epochs: int = _EPOCHS,
) -> Any:
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    if algorithm == CBOW:
        # Ten passes over a few thousand reviews leave its vectors too alike for an SVM to use.
        passes = _CBOW_WORDS_WANTED // (sum(map(len, documents)) + 1)
        epochs = min(max(passes, epochs), _MOST_CBOW_EPOCHS)
    begun = iter(range(epochs))
    reporter = CallbackAny2Vec()
    reporter.on_epoch_begin = lambda _: progress(next(begun) / epochs, "training word vectors")
    # With more than one worker, no seed repeats a run.
    model = Word2Vec(
        vector_size=dimensions, sg=algorithm == SKIP_GRAM, min_count=2, workers=1, seed=seed, epochs=epochs
    )
    model.build_vocab(documents)
    if not len(model.wv):
        raise InvalidInputError("No word occurs twice in the training texts. Add reviews.")
    model.train(documents, total_examples=len(documents), epochs=epochs, callbacks=[reporter])
    return model.wv


def _locate(source: str) -> Path:
    if (path := Path(source).expanduser()).is_file():
        return path
    if not re.fullmatch(r"(glove|word2vec|fasttext)(-[a-z0-9]+)+", source):
        raise InvalidInputError(f"There is no file {source!r}. Set vectors: {VECTORS_HELP}")
    from gensim import downloader

    try:
        return Path(downloader.load(source, return_path=True))
    except (OSError, ValueError):
        raise InvalidInputError(
            f"{source!r} could not be fetched from gensim's hub. Set vectors to a file or to `{SKIP_GRAM}`."
        ) from None


@lru_cache(maxsize=1)
def _read(path: Path, modified: int) -> Any:
    """Cached for the folds of one evaluation."""
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_packed

    try:
        with open_packed(str(path), "rb") as file:
            first, second = file.readline(2**16), file.readline(2**16)
        # word2vec files start with their size, GloVe's with a vector. Binary vectors are not ASCII.
        sized = re.fullmatch(rb"\d+ \d+\s*", first) is not None
        binary = sized and re.fullmatch(rb"\S+( [-+.\deE]+)+\s*", second) is None
        return KeyedVectors.load_word2vec_format(
            str(path), binary=binary, no_header=not sized, limit=_MOST_WORDS_READ, unicode_errors="replace"
        )
    except (ValueError, EOFError, TypeError, OSError):
        raise InvalidInputError(f"{path.name} is not in GloVe's or word2vec's format.") from None
