"""Training for a fixed number of steps, which can stop at any point and resume."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from rxpulse_ml.networks.loop import best_device

_WARM_UP = 0.04
_SECONDS_BETWEEN_CHECKPOINTS = 120


def run_schedule(
    network: nn.Module,
    rates: Sequence[tuple[list[nn.Parameter], float]],
    steps: int,
    backward: Callable[[int], None],
    checkpoint: Path | None,
    progress: Callable[[float], None],
) -> None:
    """AdamW, with each group's rate warming up and then falling to zero. Ends on the CPU.

    `backward` leaves the gradients of one step. Its randomness must follow from the step's number alone,
    so that a resumed run equals an unbroken one.
    """
    network.to(best_device())
    groups = [{"params": parameters, "peak": rate} for parameters, rate in rates]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.02, fused=True)
    first = _restore(checkpoint, network, optimiser) if checkpoint and checkpoint.exists() else 0
    saved_at = time.monotonic()
    for step in range(first, steps):
        progress(step / steps)
        done = (step + 0.5) / steps
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        optimiser.zero_grad()
        backward(step)
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        if checkpoint and (step + 1 == steps or time.monotonic() > saved_at + _SECONDS_BETWEEN_CHECKPOINTS):
            _save(checkpoint, network, optimiser, step + 1)
            saved_at = time.monotonic()
    network.cpu().eval()


def _save(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer, steps: int) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    tensors["done/steps"] = torch.tensor(steps)
    path.parent.mkdir(parents=True, exist_ok=True)
    copies = {name: tensor.cpu().contiguous().clone() for name, tensor in tensors.items()}
    (partial := path.with_suffix(".partial")).write_bytes(save(copies))
    partial.replace(path)


def _restore(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        part, _, name = key.partition("/")
        parts[part][name] = tensor
    network.load_state_dict(parts.pop("network"))
    steps = int(parts.pop("done")["steps"])
    states = {int(index): state for index, state in parts.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
    return steps
