"""A trained network as an 8-bit ONNX graph that reads each text by itself."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import nn

# The network's own nodes complete the body, from `row` to `row_logits`.
_LOOP = """
rows (int64[pieces] ids, int64[count] lengths) => (float[count, 1, outputs] logits) {
    first_axis = Constant <value_ints = [0]> ()
    rows = Size(lengths)
    past_last, logits = Loop(rows, "", first_axis) <
        body = one_row (int64 number, bool going, int64[1] start)
            => (bool still_going, int64[1] end, float[1, outputs] row_logits) {
            still_going = Identity(going)
            length = Gather(lengths, number)
            end = Add(start, length)
            flat_row = Slice(ids, start, end)
            row = Unsqueeze(flat_row, first_axis)
        }
    >
}
"""


def to_int8_onnx(network: nn.Module, *, precise: bool = False) -> bytes:
    """The graph takes rows end to end as `ids`, with their `lengths`, and gives the logits of each."""
    sample = {"row": torch.full((1, 7), 5)}
    model = quantised(network, sample, ["row_logits"], {"row": {1: "pieces"}}, precise=precise)
    return bytes(_row_by_row(model).SerializeToString())


def quantised(
    network: nn.Module,
    sample: dict[str, torch.Tensor],
    outputs: list[str],
    free_axes: dict[str, dict[int, str]],
    *,
    precise: bool = False,
) -> onnx.ModelProto:
    """The graph that the network traces on the sample, whose keys name its inputs."""
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact, small = Path(folder, "exact.onnx"), Path(folder, "small.onnx")
        torch.onnx.export(
            network,
            tuple(sample.values()),
            exact,
            input_names=list(sample),
            output_names=outputs,
            dynamic_axes=free_axes,
            dynamo=False,
        )
        spared = _narrowing_products(onnx.load(exact)) if precise else []
        # The quantiser logs advice through the root logger.
        logging.disable(logging.WARNING)
        try:
            # With all eight bits, sums overflow on processors without VNNI, and answers vary by machine.
            quantize_dynamic(exact, small, per_channel=True, reduce_range=True, nodes_to_exclude=spared)
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(small)


def _narrowing_products(model: onnx.ModelProto) -> list[str]:
    """These end a Transformer's feed-forward blocks, where a few huge inputs use up the eight bits."""
    narrowing = {w.name for w in model.graph.initializer if len(w.dims) == 2 and w.dims[0] > w.dims[1]}
    return [node.name for node in model.graph.node if node.op_type == "MatMul" and node.input[1] in narrowing]


def _row_by_row(model: onnx.ModelProto) -> onnx.ModelProto:
    """8-bit layers scale their input by its range, so rows in one batch would move each other's answers."""
    loop = onnx.parser.parse_graph(_LOOP)
    body = loop.node[-1].attribute[0].g
    body.node.extend(model.graph.node)
    body.initializer.extend(model.graph.initializer)
    model.graph.CopyFrom(loop)
    return model
