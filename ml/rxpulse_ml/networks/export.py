"""A trained network as an 8-bit ONNX graph for one text at a time."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import nn


def to_int8_onnx(network: nn.Module) -> bytes:
    """The graph takes `ids`, one row without padding."""
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, small = Path(folder, "exact.onnx"), Path(folder, "small.onnx")
        torch.onnx.export(
            network,
            (torch.full((1, 7), 5),),
            exact,
            input_names=["ids"],
            output_names=["logits"],
            dynamic_axes={"ids": {1: "pieces"}},
            dynamo=False,
        )
        # The quantiser logs advice through the root logger.
        logging.disable(logging.WARNING)
        try:
            # With all eight bits, sums overflow on processors without VNNI, and answers vary by machine.
            quantize_dynamic(exact, small, per_channel=True, reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)
        return small.read_bytes()
