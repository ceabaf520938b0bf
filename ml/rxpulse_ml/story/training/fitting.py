"""Training a network on examples, and asking it for its answers as examples for another."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from rxpulse_ml.networks.schedule import run_schedule
from rxpulse_ml.story import outputs as out
from rxpulse_ml.story.findings import STATUSES
from rxpulse_ml.story.inputs import CONCEPT, DRUG, OTHER_DRUG, PAD, UNKNOWN, WORD, Inputs
from rxpulse_ml.story.training.examples import HARMLESS, TOP_CONCEPTS, Example
from rxpulse_ml.story.training.network import Batch, Tagger, batch_of

_HARMFUL = [1 + STATUSES.index(status) for status in ("experienced", "withdrawal")]
# Each step joins a short and a long group, so that no step sees only one kind of text.
_GROUPS_PER_STEP = 2
_TEXTS_WITH_NEW_DRUGS = 0.3
# Cues are many words long and loosely placed; doses and switches are one word and rare.
_FLAG_WEIGHTS = [0.5, 2, *[0.3] * 6]
_GROUP_WEIGHTS = [1, 2, 4]
# A text has one course, against a status for each of its words. The flags are reasons, then topics.
_COURSE_WEIGHT, _TEXT_FLAG_WEIGHTS = 3, [*[3.0] * 6, *[1.5] * 6]


class Schedule(NamedTuple):
    words_per_step: int
    rate: float
    dropout: float
    word_dropout: float
    encoder_rate: float = 0


def fit(
    network: Tagger,
    epochs: Sequence[Sequence[Example]],
    schedule: Schedule,
    checkpoint: Path,
    progress: Callable[[float], None],
) -> None:
    random = np.random.default_rng(0)
    groups = []
    for examples in epochs:
        shuffled = [examples[place] for place in random.permutation(len(examples))]
        made = list(_by_length([one.inputs for one in shuffled], schedule.words_per_step // _GROUPS_PER_STEP))
        groups += [[shuffled[row] for row in made[place]] for place in random.permutation(len(made))]

    def backward(step: int) -> None:
        torch.manual_seed(step)
        for group in groups[step * _GROUPS_PER_STEP : (step + 1) * _GROUPS_PER_STEP]:
            (_loss(network, group, schedule) * 10 / schedule.words_per_step).backward()  # type: ignore[no-untyped-call]

    trained = {name: weights for name, weights in network.named_parameters() if weights.requires_grad}
    encoder = [trained.pop(name) for name in list(trained) if name.startswith("encoder.")]
    rates = [(list(trained.values()), schedule.rate), (encoder, schedule.encoder_rate)]
    steps = -(-len(groups) // _GROUPS_PER_STEP)
    run_schedule(network, rates, steps, backward, checkpoint, progress)


@torch.no_grad()
def answers(network: Tagger, texts: Sequence[str], inputs: Sequence[Inputs]) -> list[Example]:
    device, found = network.word_head.bias.device, {}
    for rows in _by_length(inputs, 1500):
        batch = batch_of([texts[row] for row in rows], [inputs[row] for row in rows], device)
        with torch.autocast(device.type, torch.bfloat16):
            logits = network.read(batch)
            concepts = network.concept_logits(logits.hidden.flatten(0, 1), batch.rows[CONCEPT].flatten())
        words, whole = network.chances(logits)
        weights, best = concepts.softmax(dim=1).reshape(*words.shape[:2], -1).topk(TOP_CONCEPTS)
        # The teacher is weakest on rare concepts, so the less sure it is, the less its choice weighs.
        weights = weights * weights[..., :1] * (1 - words[..., :1])
        words[..., out.SWITCH_REASON] = words[..., out.EVIDENCE] = 0  # not worth following
        words = torch.cat([words, torch.zeros_like(words[..., :1])], dim=2)
        for place, row in enumerate(rows):
            length = inputs[row].rows.shape[1]
            arrays = (
                words[:length, place].half(),
                best[:length, place].short(),
                weights[:length, place].half(),
            )
            found[row] = Example(
                texts[row], inputs[row], *(one.cpu().numpy() for one in (*arrays, whole[place].half()))
            )
    return [found[row] for row in range(len(texts))]


def _by_length(inputs: Sequence[Inputs], words: int) -> Iterator[list[int]]:
    """Groups of about that many words, with little padding."""
    group: list[int] = []
    # Texts of as many words are ordered by their characters, since an encoder pads those.
    for row in sorted(range(len(inputs)), key=lambda row: (inputs[row].rows.shape[1], inputs[row].edges[-1])):
        if group and (len(group) + 1) * max(inputs[row].rows.shape[1], 12) > words:
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _loss(network: Tagger, examples: Sequence[Example], schedule: Schedule) -> Tensor:
    device = network.word_head.bias.device
    batch = batch_of([one.text for one in examples], [one.inputs for one in examples], device)
    real = batch.rows[WORD] != PAD
    _hide_words(batch, real, schedule.word_dropout)
    words, concepts, weights = (
        pad_sequence([torch.from_numpy(getattr(one, field)) for one in examples]).to(device)[real].float()
        for field in ("words", "concepts", "concept_weights")
    )
    whole = torch.from_numpy(np.stack([one.whole for one in examples])).to(device).float()
    named = weights[:, 0] > 0.02
    with torch.autocast(device.type, torch.bfloat16):
        logits = network.read(batch, schedule.dropout)
        scores = network.concept_logits(logits.hidden[real][named], batch.rows[CONCEPT][real][named])
    given = logits.words[real]

    loss = -(scores.log_softmax(dim=1).gather(1, concepts[named].long()) * weights[named]).sum() * 0.7
    for group, weight in zip(out.WORD_GROUPS, _GROUP_WEIGHTS, strict=True):
        loss -= weight * (given[:, group].log_softmax(dim=1) * words[:, group]).sum()
    harm = given[:, out.STATUS].softmax(dim=1)[:, _HARMFUL].sum(dim=1)
    loss -= 0.5 * (words[:, HARMLESS] * (1.001 - harm).log()).sum()
    loss += _flag_loss(given[:, out.WORD_FLAGS], words[:, out.WORD_FLAGS]) @ given.new_tensor(_FLAG_WEIGHTS)
    loss -= _COURSE_WEIGHT * (logits.whole[:, out.COURSE].log_softmax(dim=1) * whole[:, out.COURSE]).sum()
    flags = _flag_loss(logits.whole[:, out.TEXT_FLAGS], whole[:, out.TEXT_FLAGS])
    loss += flags @ given.new_tensor(_TEXT_FLAG_WEIGHTS)
    cues = torch.zeros_like(real, dtype=torch.float).masked_scatter(real, words[:, out.EVIDENCE])
    attended = (logits.words[..., out.EVIDENCE] * cues).sum(dim=0)[cues.any(dim=0)]
    return loss - 0.5 * (attended + 0.05).log().sum()


def _hide_words(batch: Batch, real: Tensor, share: float) -> None:
    """So that the network learns to read past a word, and to notice a drug, that it does not know."""
    chosen = torch.rand(real.shape[1], device=real.device) < _TEXTS_WITH_NEW_DRUGS
    new_drugs = (batch.rows[DRUG] == OTHER_DRUG) & chosen
    batch.rows[DRUG][new_drugs] = 0
    batch.rows[WORD][new_drugs | real & (torch.rand(real.shape, device=real.device) < share)] = UNKNOWN


def _flag_loss(logits: Tensor, targets: Tensor) -> Tensor:
    known = (targets >= 0).float()
    return binary_cross_entropy_with_logits(logits, targets.clamp(min=0), known, reduction="none").sum(dim=0)
