"""Reads the whole story of reviews with a small network, offline and without PyTorch."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from rxpulse_ml.story.decoding import stories_of
from rxpulse_ml.story.findings import VERSION, Story
from rxpulse_ml.story.inputs import Encoder, Reading, subject_of
from rxpulse_ml.story.manifest import SHIPPED, read_manifest
from rxpulse_ml.story.outputs import Answer
from rxpulse_ml.story.reasons import ReasonModel

__all__ = ["VERSION", "Reader", "read_stories"]

_CHARACTERS_AT_ONCE = 40_000  # bounds the memory that undecoded answers take


def read_stories(
    texts: Sequence[str],
    drugs: Sequence[Collection[str]] | None = None,
    conditions: Sequence[str | None] | None = None,
) -> list[Story]:
    """One story for each text, which never depends on the other texts. Threads may call this at once.

    `drugs[i]` are the names of the drug that text i reviews, and `conditions[i]` is what it was taken for.
    """
    return _shipped().read(texts, drugs, conditions)


class Network:
    """A reader's network by itself, whose answers are not yet decoded."""

    def __init__(self, folder: Path, concepts: Sequence[str]) -> None:
        import onnxruntime

        self._encoder = Encoder((folder / "words.txt").read_text("utf-8").split(), concepts)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every length of text
        self._session = onnxruntime.InferenceSession(
            folder / "network.onnx", options, providers=["CPUExecutionProvider"]
        )

    def reading(self, text: str, drug_names: Collection[str], condition: str | None) -> Reading:
        """8-bit layers scale their input by its range, so each text goes through the network alone."""
        subject = subject_of(drug_names, condition)
        inputs = self._encoder.encode(text, subject)
        answer = self._session.run(Answer._fields, {"rows": inputs.rows, "context": inputs.context})
        return Reading(text, subject, inputs, Answer(*answer))


class Reader:
    """The reader in a folder that training wrote."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        self.manifest = read_manifest(folder)
        self._network = Network(folder, self.manifest.concepts)
        self._why = ReasonModel.load(folder)

    def read(
        self,
        texts: Sequence[str],
        drugs: Sequence[Collection[str]] | None = None,
        conditions: Sequence[str | None] | None = None,
    ) -> list[Story]:
        stories: list[Story] = []
        waiting, characters = [], 0
        for text, names, condition in zip(
            texts,
            [()] * len(texts) if drugs is None else drugs,
            [None] * len(texts) if conditions is None else conditions,
            strict=True,
        ):
            waiting.append(self._network.reading(text, names, condition))
            characters += len(text) + 50
            if characters >= _CHARACTERS_AT_ONCE or len(stories) + len(waiting) == len(texts):
                stories += stories_of(waiting, self.manifest.concepts, self.manifest.thresholds, self._why)
                waiting, characters = [], 0
        return stories


@cache
def _shipped() -> Reader:
    return Reader()
