"""A BERT's weights as an 8-bit ONNX model, which a CPU runs far faster than torch runs them.

Each token's numbers are rounded on a scale of their own, so a post's vector depends on it alone.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
LARGEST_WEIGHT = 63  # without VNNI, a CPU's sums of larger products would overflow
STEP, ZERO = np.float32(1 / 127), np.uint8(128)
LAST_AXIS = np.array([-1])


def eight_bit_bert(weights: Mapping[str, np.ndarray], config: Mapping[str, Any]) -> onnx.ModelProto:
    """It takes `input_ids` with no padding, and gives each token's last hidden state."""
    graph = _Graph({name.removeprefix("bert."): own for name, own in weights.items()}, config)
    hidden = graph.embeddings()
    for number in range(config["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{number}.")
    ids = helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, ["posts", "tokens"])
    states = helper.make_tensor_value_info(hidden, onnx.TensorProto.FLOAT, None)
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", [ids], [states], graph.constants),
        opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(RUNTIME, 1)],
        ir_version=10,
    )


class _Graph:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights: Mapping[str, np.ndarray], config: Mapping[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def embeddings(self) -> str:
        words, places, kinds = (
            self.weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        length = self.node("Shape", "input_ids", start=1)
        of_places = self.node("Slice", places + kinds[0], np.array([0]), length)
        return self.normed(self.node("Gather", words, "input_ids"), of_places, "embeddings")

    def layer(self, hidden: str, name: str) -> str:
        parts = (f"{name}attention.self.{part}" for part in ("query", "key", "value"))
        heads = self.config["num_attention_heads"]
        seen = self.node(
            "MultiHeadAttention", *self.dense(hidden, *parts), domain=RUNTIME, num_heads=heads
        )
        (seen,) = self.dense(seen, f"{name}attention.output.dense")
        hidden = self.normed(seen, hidden, f"{name}attention.output")
        wide = self.node("Gelu", *self.dense(hidden, f"{name}intermediate.dense"))
        (change,) = self.dense(wide, f"{name}output.dense")
        return self.normed(change, hidden, f"{name}output")

    def dense(self, hidden: str, *names: str) -> list[str]:
        """An output for each of these layers."""
        highest, lowest = (
            self.node(kind, hidden, LAST_AXIS) for kind in ("ReduceMax", "ReduceMin")
        )
        size = self.node("Max", highest, self.node("Neg", lowest))
        scaled = self.node("Mul", hidden, self.node("Reciprocal", size))
        rounded, outputs = self.node("QuantizeLinear", scaled, STEP, ZERO), []
        for name in names:
            weight = self.weights[f"{name}.weight"].T
            steps = abs(weight).max(axis=0) / LARGEST_WEIGHT
            factors = rounded, (weight / steps).round().astype(np.int8), STEP, steps, ZERO
            product = self.node("MatMulIntegerToFloat", *factors, domain=RUNTIME)
            outputs.append(
                self.node("Add", self.node("Mul", product, size), self.weights[f"{name}.bias"])
            )
        return outputs

    def normed(self, change: str, hidden: str, name: str) -> str:
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total, epsilon = self.node("Add", change, hidden), self.config["layer_norm_eps"]
        return self.node("LayerNormalization", total, scale, shift, epsilon=epsilon)

    def node(self, kind: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self.constant(one) for one in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value: np.ndarray | np.generic) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name
