"""The reader's network. The teacher is the same network with a pretrained encoder inside it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rxpulse_ml.networks.export import quantised
from rxpulse_ml.networks.student import begin_by_remembering, thinned
from rxpulse_ml.story import outputs as out
from rxpulse_ml.story.inputs import (
    CONCEPT,
    CONTEXT,
    DRUG,
    DRUG_HINTS,
    MATCH,
    MATCH_HINTS,
    PAD,
    PHRASE,
    WORD,
    Inputs,
)

_HINT_WIDTH = 48
_UNITS = 128
_OVERVIEW_UNITS = 96
_HIDDEN = 192


class Batch(NamedTuple):
    texts: Sequence[str]
    inputs: Sequence[Inputs]
    rows: Tensor  # hint, word, text
    context: Tensor


class Logits(NamedTuple):
    words: Tensor  # word, text, column
    whole: Tensor
    hidden: Tensor


def batch_of(texts: Sequence[str], inputs: Sequence[Inputs], device: torch.device) -> Batch:
    rows = np.zeros((4, max(one.rows.shape[1] for one in inputs), len(inputs)), np.int64)
    for place, one in enumerate(inputs):
        rows[:, : one.rows.shape[1], place] = one.rows
    context = np.stack([one.context for one in inputs], axis=1)
    return Batch(texts, inputs, torch.from_numpy(rows).to(device), torch.from_numpy(context).to(device))


class Tagger(nn.Module):
    """A two-way LSTM over words, and a second over phrases, which carries the wider story for less."""

    def __init__(self, vectors: Tensor, concepts: int, extra_width: int = 0) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(vectors.clone(), freeze=False, padding_idx=PAD)  # type: ignore[no-untyped-call]
        self.concept_hints = nn.Embedding(concepts + 1, _HINT_WIDTH)
        self.match_hints = nn.Embedding(MATCH_HINTS, _HINT_WIDTH)
        self.drug_hints = nn.Embedding(DRUG_HINTS, _HINT_WIDTH)
        self.context = nn.Linear(vectors.shape[1], _HINT_WIDTH)
        self.width = vectors.shape[1] + _HINT_WIDTH
        self.recurrence = nn.LSTM(self.width + extra_width, _UNITS, bidirectional=True)
        self.overview = nn.LSTM(2 * _UNITS, _OVERVIEW_UNITS, bidirectional=True)
        self.from_words = nn.Linear(2 * _UNITS + extra_width, _HIDDEN)
        self.from_phrases = nn.Linear(2 * _OVERVIEW_UNITS, _HIDDEN)
        self.word_head = nn.Linear(_HIDDEN, out.WORD_COLUMNS)
        self.concept_head = nn.Linear(_HIDDEN, concepts + 2)
        pooled = 2 * _HIDDEN + 2 * _OVERVIEW_UNITS
        self.text_head = nn.Sequential(
            nn.Linear(pooled, _UNITS), nn.ReLU(), nn.Linear(_UNITS, out.TEXT_COLUMNS)
        )
        with torch.no_grad():
            for hints, scale in (self.concept_hints, 0.15), (self.match_hints, 0.4), (self.drug_hints, 0.4):
                hints.weight.mul_(scale)[0] = 0
            self.word_head.bias[out.WORD_FLAGS] = -4
            self.word_head.bias[[out.STATUS.start, out.SWITCH.start]] = 4
            self.concept_head.bias[-1] = 1
        begin_by_remembering(self)

    def read(self, batch: Batch, dropout: float = 0) -> Logits:
        return self.tag(self.embed(batch.rows, batch.context), batch.rows, dropout)

    def embed(self, rows: Tensor, context: Tensor) -> Tensor:
        hints = (
            self.concept_hints(rows[CONCEPT]) + self.match_hints(rows[MATCH]) + self.drug_hints(rows[DRUG])
        )
        subject = self.context(self.words(context).mean(dim=0))
        return torch.cat([self.words(rows[WORD]), hints + subject], dim=2)

    def tag(self, embedded: Tensor, rows: Tensor, dropout: float = 0) -> Logits:
        states = thinned(self.recurrence(thinned(embedded, dropout))[0], dropout)
        texts = states.shape[1]
        overview = self.overview(states.reshape(-1, PHRASE, texts, 2 * _UNITS).amax(dim=1))[0]
        if embedded.shape[2] > self.width:
            states = torch.cat([states, embedded[..., self.width :].to(states.dtype)], dim=2)
        near = self.from_words(states).reshape(-1, PHRASE, texts, _HIDDEN)
        hidden = (near + self.from_phrases(thinned(overview, dropout))[:, None]).relu().flatten(0, 1)
        words = self.word_head(hidden).float()
        evidence = (words[..., out.EVIDENCE :] - 30 * (rows[WORD, ..., None] == PAD)).softmax(dim=0)
        pooled = torch.cat([(evidence * hidden).sum(dim=0), hidden.amax(dim=0), overview.amax(dim=0)], dim=1)
        whole = self.text_head(functional.dropout(pooled, dropout) if dropout else pooled).float()
        return Logits(torch.cat([words[..., : out.EVIDENCE], evidence], dim=2), whole, hidden)

    def concept_logits(self, hidden: Tensor, hints: Tensor) -> Tensor:
        """The last output says how far to trust the lexicon, which so names even a concept never labelled."""
        scores: Tensor = self.concept_head(hidden).float()
        hinted = (hints[:, None] == torch.arange(scores.shape[1] - 1, device=hints.device)) & (
            hints[:, None] > 0
        )
        return scores[:, :-1] + 4 * scores[:, -1:] * hinted

    def chances(self, logits: Logits) -> tuple[Tensor, Tensor]:
        words, whole = logits.words, logits.whole
        groups = [words[..., group].softmax(dim=2) for group in out.WORD_GROUPS]
        return (
            torch.cat([*groups, words[..., out.WORD_FLAGS].sigmoid(), words[..., out.EVIDENCE :]], dim=2),
            torch.cat([whole[:, out.COURSE].softmax(dim=1), whole[:, out.TEXT_FLAGS].sigmoid()], dim=1),
        )


class _OneText(nn.Module):
    def __init__(self, network: Tagger) -> None:
        super().__init__()
        self.network = network

    def forward(self, rows: Tensor, context: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        logits = self.network.read(Batch((), (), rows[..., None], context[:, None]))
        words, whole = self.network.chances(logits)
        places = ((words[:, 0, out.STATUS.start] <= 1 - out.CANDIDATE) & (rows[WORD] != PAD)).nonzero()[:, 0]
        concepts = self.network.concept_logits(logits.hidden[:, 0][places], rows[CONCEPT][places])
        return words[:, 0], whole[0], places, concepts.softmax(dim=1)


def to_graph(network: Tagger) -> bytes:
    """An 8-bit ONNX graph from one text's `Inputs` to its `Answer`."""
    sample = {
        "rows": torch.ones(4, 3 * PHRASE, dtype=torch.int32),
        "context": torch.ones(CONTEXT, dtype=torch.int32),
    }
    free = {"rows": {1: "length"}, "words": {0: "length"}, "places": {0: "count"}, "concepts": {0: "count"}}
    return bytes(quantised(_OneText(network), sample, list(out.Answer._fields), free).SerializeToString())
