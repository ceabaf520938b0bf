"""Labelled texts, in the form that recipes train on and are measured against."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rxpulse_ml.labels import ASPECTS, LABELS, Aspect, Label, Task
from rxpulse_ml.text.repair import clean_text, has_words
from rxpulse_ml.text.split import Split, split_of, text_hash

UNLABELLED = -1


class Example(NamedTuple):
    text: str
    labels: Mapping[Aspect, Label]
    group: str = ""  # usually the drug
    stars: Mapping[Aspect, int] = {}  # the 1–5 ratings behind the labels, where they are known


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    hashes: NDArray[np.int64]
    labels: NDArray[np.int8]  # one column per aspect, holding indices into LABELS or UNLABELLED
    groups: list[str]
    stars: NDArray[np.int8]  # shaped like `labels`; 0 where unknown

    @classmethod
    def collect(cls, rows: Iterable[Example]) -> "Examples":
        """Clean the texts and drop the wordless.

        Each text stands once, so no split can part its copies. The first copy's labels win.
        """
        texts: list[str] = []
        hashes: list[int] = []
        labels: list[Mapping[Aspect, Label]] = []
        groups: list[str] = []
        stars: list[Mapping[Aspect, int]] = []
        position: dict[int, int] = {}
        for row in rows:
            text = clean_text(row.text)
            if not row.labels or not has_words(text):
                continue
            hashed = text_hash(text)
            if hashed in position:
                first = position[hashed]
                stars[first] = {a: n for a, n in row.stars.items() if a not in labels[first]} | {
                    **stars[first]
                }
                labels[first] = {**row.labels, **labels[first]}
                continue
            position[hashed] = len(texts)
            texts.append(text)
            hashes.append(hashed)
            labels.append(row.labels)
            groups.append(row.group)
            stars.append(row.stars)
        codes = [[LABELS.index(row[a]) if a in row else UNLABELLED for a in ASPECTS] for row in labels]
        table = np.array(codes, dtype=np.int8).reshape(-1, len(ASPECTS))
        ratings = np.array([[row.get(a, 0) for a in ASPECTS] for row in stars], dtype=np.int8)
        return cls(texts, np.array(hashes, dtype=np.int64), table, groups, ratings.reshape(table.shape))

    @classmethod
    def join(cls, *parts: "Examples") -> "Examples":
        """One after another. A text that several hold stands several times."""
        return cls(
            [text for part in parts for text in part.texts],
            np.concatenate([part.hashes for part in parts]),
            np.concatenate([part.labels for part in parts]),
            [group for part in parts for group in part.groups],
            np.concatenate([part.stars for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: NDArray[np.intp]) -> "Examples":
        return Examples(
            [self.texts[row] for row in rows],
            self.hashes[rows],
            self.labels[rows],
            [self.groups[row] for row in rows],
            self.stars[rows],
        )

    def sample(self, rows: int | None, seed: int) -> "Examples":
        """At most this many, drawn at random."""
        if rows is None or rows >= len(self):
            return self
        return self.take(np.sort(np.random.default_rng(seed).choice(len(self), rows, replace=False)))

    def without(self, other: "Examples") -> "Examples":
        """Those whose text `other` does not hold."""
        return self.take(np.flatnonzero(~np.isin(self.hashes, other.hashes)))

    def part(self, split: Split) -> "Examples":
        """The texts that the permanent split assigns to one part."""
        return self.take(np.flatnonzero([split_of(hashed) == split for hashed in self.hashes.tolist()]))

    def targets(self, task: Task) -> NDArray[np.int8]:
        """One column per aspect of the task: indices into `task.labels`, or UNLABELLED."""
        codes = [task.labels.index(label) if label in task.labels else UNLABELLED for label in LABELS]
        # The appended code is what index -1, an unlabelled cell, reads.
        recode = np.array([*codes, UNLABELLED], dtype=np.int8)
        return recode[self.labels[:, [ASPECTS.index(aspect) for aspect in task.aspects]]]

    def labelled_for(self, task: Task) -> "Examples":
        return self.take(np.flatnonzero((self.targets(task) != UNLABELLED).any(axis=1)))

    def fingerprint(self) -> str:
        """Names this set of texts and labels, whatever their order."""
        order = np.argsort(self.hashes, kind="stable")
        return sha256(self.hashes[order].astype("<i8").tobytes() + self.labels[order].tobytes()).hexdigest()
