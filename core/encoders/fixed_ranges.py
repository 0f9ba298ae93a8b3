"""An 8-bit ONNX model that rounds every batch alike.

As published, such a model scales its numbers to the range that it finds in each batch, so a post's
vector would depend on its company. Here the ranges are measured once, on an example.
"""

from collections.abc import Callable

import numpy as np
import onnx


def fix_ranges(model: onnx.ModelProto, measure: Callable[[list[str]], list[np.ndarray]]) -> None:
    """`measure` runs the model on the example, and returns the outputs with these names."""
    graph = model.graph
    roundings = [node for node in graph.node if node.op_type == "DynamicQuantizeLinear"]
    names = [name for node in roundings for name in node.output[1:]]  # a scale and a zero point
    graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    measured = measure(names)
    del graph.output[-len(names) :]

    graph.initializer.extend(map(onnx.numpy_helper.from_array, measured, names, strict=True))
    for node in roundings:
        node.op_type = "QuantizeLinear"
        node.input.extend(node.output[1:])
        del node.output[1:]
