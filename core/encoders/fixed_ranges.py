"""An 8-bit ONNX model that rounds every batch alike.

As published, such a model scales its numbers to the range that it finds in each batch, so a post's
vector would depend on its company. Here the ranges are measured once, on an example.
"""

from collections.abc import Mapping

import numpy as np
import onnx
import onnxruntime


def with_fixed_ranges(file: str, example: Mapping[str, np.ndarray]) -> onnxruntime.InferenceSession:
    """Each call of the session uses one thread."""
    model = onnx.load(file)
    graph = model.graph
    roundings = [node for node in graph.node if node.op_type == "DynamicQuantizeLinear"]
    names = [name for node in roundings for name in node.output[1:]]  # a scale and a zero point
    graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    measured = _session(model).run(names, example)
    del graph.output[-len(names) :]

    graph.initializer.extend(map(onnx.numpy_helper.from_array, measured, names, strict=True))
    for node in roundings:
        node.op_type = "QuantizeLinear"
        node.input.extend(node.output[1:])
        del node.output[1:]
    return _session(model)


def _session(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(
        model.SerializeToString(),
        options,
        ["CPUExecutionProvider"],
        # With its two scales folded into one, a product would miss its fused kernel.
        disabled_optimizers=["ConstantFolding"],
    )
