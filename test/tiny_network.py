"""An ONNX pair with NanoTrack v3's inputs and outputs, which matches a template by its colours."""

import numpy as np
import pytest

from rgbt_tracking.tracking.siamese.network import BACKBONE, HEAD

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")
helper, numpy_helper = onnx.helper, onnx.numpy_helper


def write_network(folder, channels=96):
    """The backbone takes each cell's mean colour, and the head their squared differences."""
    means = np.zeros((channels, 3, 16, 16))
    means[range(3), range(3)] = 1 / 256 / 40
    _save(
        folder / BACKBONE,
        [
            helper.make_node(
                "Conv", ["input", "means"], ["output"], strides=[16, 16], pads=[0, 0, 1, 1]
            )
        ],
        {"input": [1, 3, 255, 255]},
        {"output": [1, channels, 16, 16]},
        means=means,
    )
    box = np.zeros((1, channels, 8, 8))
    box[:, :, 2:6, 3:5] = 1 / 8
    steps = [
        ("Mul", "input1 box", "masked"),
        ("Mul", "masked input1", "template_squares"),
        ("ReduceSum", "template_squares", "template_energy"),
        ("Mul", "input2 input2", "squares"),
        ("Conv", "squares box", "energy"),
        ("Conv", "input2 masked", "products"),
        ("Sum", "energy template_energy", "energies"),
        ("Sum", "products products", "twice"),
        ("Sub", "energies twice", "distance"),
        ("Mul", "distance slopes", "costs"),
        ("Add", "costs levels", "output1"),
        ("Mul", "distance nothing", "zeros"),
        ("Add", "zeros edges", "output2"),
    ]
    _save(
        folder / HEAD,
        [
            helper.make_node(
                kind, ins.split(), [out], **({"pads": [3] * 4} if kind == "Conv" else {})
            )
            for kind, ins, out in steps
        ],
        {"input1": [1, channels, 8, 8], "input2": [1, channels, 16, 16]},
        {"output1": [1, 2, 15, 15], "output2": [1, 4, 15, 15]},
        box=box,
        slopes=np.reshape([0, -3], (1, 2, 1, 1)),
        levels=np.reshape([0, 6], (1, 2, 1, 1)),
        nothing=np.zeros(1),
        edges=np.reshape([24, 40, 24, 40], (1, 4, 1, 1)),
    )
    return folder


def _save(path, nodes, inputs, outputs, **constants):
    ends = (
        [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
            for name, shape in each.items()
        ]
        for each in (inputs, outputs)
    )
    tensors = [numpy_helper.from_array(np.float32(v), name) for name, v in constants.items()]
    graph = helper.make_graph(nodes, path.stem, *ends, tensors)
    onnx.save(
        helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 14)]), path
    )
