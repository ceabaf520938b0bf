"""What the neural recipes share: a vocabulary, training in PyTorch, and serving from ONNX without it."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from pydantic import Field

from rxpulse_ml.examples import Examples
from rxpulse_ml.features.arrays import load_words, save_words
from rxpulse_ml.features.sequences import FIRST_WORD, PADDING, UNKNOWN_WORD, batches_by_length, pad
from rxpulse_ml.features.vectors import CBOW, VECTORS_HELP, word_vectors
from rxpulse_ml.networks.settings import LoopSettings
from rxpulse_ml.progress import Progress, part
from rxpulse_ml.recipes.base import Classifier, Probabilities, RecipeSettings, softmax

if TYPE_CHECKING:
    from torch import nn

LEARNED = "learned"


class NeuralSettings(LoopSettings, RecipeSettings):
    vectors: str = Field(CBOW, description=f"`{LEARNED}` starts at random. {VECTORS_HELP}")
    dimensions: int = Field(100, ge=1, le=1000, description="Of vectors that are trained here.")
    tune_vectors: bool = Field(False, description="Whether training may change pretrained vectors.")
    vocabulary: int = Field(43_000, ge=1)
    training_words: int = Field(400, ge=1, description="Training cuts texts here; answers read them whole.")
    dropout: float = Field(0.5, ge=0, lt=1)


SettingsT = TypeVar("SettingsT", bound=NeuralSettings)


class NeuralClassifier(Classifier[SettingsT]):
    @abstractmethod
    def network(self, embedding: "nn.Embedding", outputs: int) -> "nn.Module":
        """A module from word ids and lengths to `outputs` logits."""

    @property
    def uses_validation(self) -> bool:
        return True

    def training_needs(self) -> tuple[str, ...]:
        return ("torch", "onnx") if self.settings.vectors == LEARNED else ("torch", "onnx", "gensim")

    def fit(self, train: Examples, validation: Examples, progress: Progress) -> None:
        import torch

        from rxpulse_ml.networks.loop import Sequences, to_onnx, train_network

        progress(0, "reading words")
        documents = self.words_of(train.texts)
        torch.manual_seed(self.seed)
        embedding = self._embedding(documents, part(progress, 0.05, 0.2))
        network = self.network(embedding, len(self.task.aspects) * self.task.classes)
        cut = [ids[: self.settings.training_words] for ids in self._encode(documents)]
        held_out = Sequences(self._encode(self.reader(validation.texts)), validation.targets(self.task))
        learned = Sequences(cut, train.targets(self.task))
        train_network(network, learned, held_out, self.settings, self.seed, part(progress, 0.2, 1))
        self._open(to_onnx(network))

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        sequences = self._encode(self.reader(texts))
        logits = np.empty((len(texts), len(self.task.aspects), self.task.classes), dtype=np.float32)
        for rows in batches_by_length(sequences):
            ids, lengths = pad([sequences[row] for row in rows])
            logits[rows] = self._session.run(None, {"ids": ids, "lengths": lengths})[0].reshape(
                logits[rows].shape
            )
        return softmax(logits)

    def save(self, folder: Path) -> None:
        save_words(folder, list(self._ids))
        (folder / "network.onnx").write_bytes(self._graph)

    def load(self, folder: Path) -> None:
        self._index(load_words(folder))
        self._open((folder / "network.onnx").read_bytes())

    def _embedding(self, documents: list[list[str]], progress: Progress) -> "nn.Embedding":
        import torch

        settings = self.settings
        if settings.vectors == LEARNED:
            # Words seen once stay unknown, which is how the unknown word's vector gets trained.
            counts = Counter(chain.from_iterable(documents)).most_common(settings.vocabulary)
            words = [word for word, count in counts if count > 1]
            table = torch.empty(FIRST_WORD + len(words), settings.dimensions).uniform_(-0.05, 0.05)
            table[PADDING] = 0
        else:
            found = word_vectors(
                settings.vectors, documents, settings.dimensions, settings.vocabulary, self.seed, progress
            )
            words, table = found.words, torch.from_numpy(np.pad(found.table, ((FIRST_WORD, 0), (0, 0))))
        self._index(words)
        embedding = torch.nn.Embedding(*table.shape, padding_idx=PADDING, _weight=table)  # type: ignore[misc]
        return embedding.requires_grad_(settings.vectors == LEARNED or settings.tune_vectors)

    def _index(self, words: list[str]) -> None:
        self._ids = {word: index for index, word in enumerate(words, FIRST_WORD)}

    def _encode(self, documents: Iterable[list[str]]) -> list[list[int]]:
        # Cleaning can leave no word at all.
        return [
            [self._ids.get(word, UNKNOWN_WORD) for word in words] or [UNKNOWN_WORD] for words in documents
        ]

    def _open(self, graph: bytes) -> None:
        import onnxruntime
        from joblib import cpu_count

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cpu_count()  # its own count ignores a container's CPU quota
        # Idle threads would otherwise spin, and starve the server or a parallel fold.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._graph = graph
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
