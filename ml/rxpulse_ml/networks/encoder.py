"""A pretrained Transformer with a head for the stars, and its fine-tuning."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from rxpulse_ml.errors import InvalidInputError
from rxpulse_ml.features.sequences import pad
from rxpulse_ml.networks.loop import shuffled_batches
from rxpulse_ml.networks.schedule import run_schedule
from rxpulse_ml.networks.settings import Schedule
from rxpulse_ml.networks.stars import star_loss

_HEAD_RATE = 1e-3


class Encoder(nn.Module):
    def __init__(self, body: Any, outputs: int) -> None:
        super().__init__()
        self.body = body
        self.head = nn.Linear(body.config.hidden_size, outputs)

    def freeze(self, layers: int) -> None:
        """Keep these lowest layers, and the embeddings below them, out of training."""
        if not layers:
            return
        stack = next(
            (part for part in self.body.modules() if isinstance(part, nn.ModuleList)), nn.ModuleList()
        )
        if layers >= len(stack):
            raise InvalidInputError(f"frozen_layers must be fewer than the encoder's {len(stack)} layers.")
        self.body.requires_grad_(False)
        stack[layers:].requires_grad_(True)

    def forward(self, ids: Tensor, lengths: Tensor | None = None) -> Tensor:
        """Without `lengths`, no row is padded."""
        if lengths is None:
            pooled = self.body(input_ids=ids)[0].mean(dim=1)
        else:
            inside = torch.arange(ids.shape[1], device=ids.device) < lengths[:, None]
            states = self.body(input_ids=ids, attention_mask=inside.long())[0]
            pooled = (states * inside[:, :, None]).sum(dim=1) / lengths[:, None]
        logits: Tensor = self.head(pooled)
        return logits


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The network and its tokenizer. Neither a pickle nor the repository's own code is ever run."""
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    source = str(Path(name).expanduser()) if name.startswith("~") else name
    try:
        body = AutoModel.from_pretrained(
            source, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
        )
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InvalidInputError(
            f"The encoder {name!r} could not be loaded ({str(error).splitlines()[0]}). "
            "Give a name on the Hugging Face hub or a folder, with safetensors weights."
        ) from None
    if body.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
        raise InvalidInputError(f"{name!r} is not a plain encoder with a tokenizer.json. Choose another.")
    return body, tokenizer


def fine_tune(
    network: Encoder,
    texts: list[list[int]],
    targets: NDArray[np.float32],
    settings: Schedule,
    seed: int,
    checkpoint: Path | None,
    progress: Callable[[float], None],
) -> None:
    random = np.random.default_rng(seed)
    batches = [
        rows for _ in range(settings.epochs) for rows in shuffled_batches(texts, settings.batch_size, random)
    ]
    # A single pass cannot overfit, and dropout is slow on a CPU.
    network.train(settings.epochs > 1)

    def backward(step: int) -> None:
        torch.manual_seed(seed + step)
        arrays = *pad([texts[row] for row in batches[step]]), targets[batches[step]]
        ids, lengths, wanted = (torch.from_numpy(array).to(network.head.weight.device) for array in arrays)
        star_loss(network(ids, lengths), wanted).backward()  # type: ignore[no-untyped-call]

    rates = [
        (list(network.body.parameters()), settings.learning_rate),
        (list(network.head.parameters()), _HEAD_RATE),
    ]
    run_schedule(network, rates, len(batches), backward, checkpoint, progress)
