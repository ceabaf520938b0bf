"""Training a network with early stopping, and exporting it."""

import copy
import io
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rxpulse_ml.examples import UNLABELLED
from rxpulse_ml.features.sequences import batches_by_length, pad
from rxpulse_ml.networks.settings import LoopSettings
from rxpulse_ml.progress import Progress

_BATCHES_SORTED_TOGETHER = 20


class Sequences(NamedTuple):
    ids: list[list[int]]
    targets: NDArray[np.int8]


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def train_network(
    network: nn.Module,
    train: Sequences,
    validation: Sequences,
    settings: LoopSettings,
    seed: int,
    progress: Progress,
) -> None:
    """Leave the network with the weights of its best epoch, on the CPU."""
    network.to(best_device())
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.Adam(trained, lr=settings.learning_rate, eps=1e-8, fused=True)
    random = np.random.default_rng(seed)
    best_score, best_state, stalled = -np.inf, None, 0
    for epoch in range(settings.epochs):
        network.train()
        batches = list(shuffled_batches(train.ids, settings.batch_size, random))
        for number, rows in enumerate(batches):
            # Early stopping hides the end, so the bar closes in on it.
            passed = epoch + number / len(batches)
            progress(max(passed / settings.epochs, passed / (passed + 5)), f"epoch {epoch + 1}")
            optimiser.zero_grad()
            nn.functional.cross_entropy(*_forward(network, train, rows)).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(trained, 5)
            optimiser.step()
        if not validation.ids:
            continue
        score = _score(network, validation, settings.monitor)
        if score > best_score + settings.min_delta:
            best_score, best_state, stalled = score, copy.deepcopy(network.state_dict()), 0
        elif (stalled := stalled + 1) > settings.patience:
            break
        elif stalled == settings.patience:
            for group in optimiser.param_groups:
                group["lr"] = max(group["lr"] * settings.rate_factor, settings.min_learning_rate)
    if best_state:
        network.load_state_dict(best_state)
    network.cpu().eval()


def to_onnx(network: nn.Module) -> bytes:
    buffer = io.BytesIO()
    axes = {"ids": {0: "texts", 1: "words"}, "lengths": {0: "texts"}, "logits": {0: "texts"}}
    # The newer exporter unrolls a recurrent layer to a fixed length.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (torch.ones(1, 5, dtype=torch.int64), torch.tensor([5])),
            buffer,  # type: ignore[arg-type]
            input_names=["ids", "lengths"],
            output_names=["logits"],
            dynamic_axes=axes,
            dynamo=False,
        )
    return buffer.getvalue()


def shuffled_batches(ids: Sequence[list[int]], size: int, random: np.random.Generator) -> Iterator[list[int]]:
    """Random batches of similar length, which halves the work spent on padding."""
    order, window = random.permutation(len(ids)).tolist(), size * _BATCHES_SORTED_TOGETHER
    for start in range(0, len(order), window):
        rows = sorted(order[start : start + window], key=lambda row: len(ids[row]))
        for first in random.permutation(np.arange(0, len(rows), size)):
            yield rows[first : first + size]


def _forward(network: nn.Module, data: Sequences, rows: list[int]) -> tuple[Tensor, Tensor]:
    """Logits and targets, one line for each labelled aspect of each row."""
    device = next(network.parameters()).device
    logits = network(*(torch.from_numpy(array).to(device) for array in pad([data.ids[row] for row in rows])))
    targets = torch.from_numpy(data.targets[rows].astype(np.int64)).to(device).flatten()
    labelled = targets != UNLABELLED
    return logits.reshape(len(targets), -1)[labelled], targets[labelled]


def _score(network: nn.Module, data: Sequences, monitor: str) -> float:
    """Higher is better."""
    network.eval()
    with torch.no_grad():
        answers = [_forward(network, data, rows) for rows in batches_by_length(data.ids)]
    logits, targets = (torch.cat(halves) for halves in zip(*answers, strict=True))
    if monitor == "accuracy":
        return float((logits.argmax(dim=1) == targets).float().mean())
    return -float(nn.functional.cross_entropy(logits, targets))
