"""Reads the whole story of reviews with a small network, offline and without PyTorch."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from rxpulse_ml.story.decoding import stories_of
from rxpulse_ml.story.findings import VERSION, Story
from rxpulse_ml.story.grounds import with_grounds_placed
from rxpulse_ml.story.inputs import Encoder, Reading, Subject, subject_of
from rxpulse_ml.story.manifest import SHIPPED, read_manifest
from rxpulse_ml.story.outputs import Answer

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
        return self.reading_about(subject_of(drug_names, condition), text)

    def reading_about(self, subject: Subject, text: str) -> Reading:
        """8-bit layers scale their input by its range, so each text goes through the network alone."""
        inputs = self._encoder.encode(text, subject)
        answer = self._session.run(Answer._fields, {"rows": inputs.rows, "context": inputs.context})
        return Reading(text, subject, inputs, Answer(*answer))


class Reader:
    """The reader in a folder that training wrote."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        self.manifest = read_manifest(folder)
        self._network = Network(folder, self.manifest.concepts)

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
                decoded = stories_of(waiting, self.manifest.concepts, self.manifest.thresholds)
                stories += map(self._grounded, decoded, waiting)
                waiting, characters = [], 0
        return stories

    def _grounded(self, story: Story, reading: Reading) -> Story:
        return with_grounds_placed(
            story, reading.text, lambda text: self._network.reading_about(reading.subject, text).answer
        )


@cache
def _shipped() -> Reader:
    return Reader()
