"""NanoTrack v3 on ONNX Runtime: where in a search image a template is, and how large."""

from __future__ import annotations

import math
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.errors import InputError
from rgbt_tracking.installed import from_pip
from rgbt_tracking.rig.pair import Image

BACKBONE, HEAD = "nanotrack_backbone.onnx", "nanotrack_head.onnx"
TEMPLATE_SIDE, SEARCH_SIDE = 127, 255  # pixels
CELLS, STRIDE = 15, 16
_SHAPES = {
    BACKBONE: [[1, 3, SEARCH_SIDE, SEARCH_SIDE], [1, 96, 16, 16]],
    HEAD: [[1, 96, 8, 8], [1, 96, 16, 16], [1, 2, CELLS, CELLS], [1, 4, CELLS, CELLS]],
}
_Y, _X = STRIDE * (np.indices((CELLS, CELLS), np.float32).reshape(2, -1) - CELLS // 2)


class Response(NamedTuple):
    """For each cell: the log-odds that it is on the target, and the box that it would then have."""

    log_odds: Floats
    boxes: Floats  # x, y, width and height in search pixels, from the image's centre


def template_side(width: float, height: float) -> float:
    """Of the square around a box that the network was trained to take as a template."""
    context = (width + height) / 2
    return math.sqrt((width + context) * (height + context))


class Network:
    def __init__(self, folder: Path) -> None:
        self._backbone, self._head = _session(folder / BACKBONE), _session(folder / HEAD)

    def features(self, image: Image) -> Floats:
        """Of a BGR template or search image, with levels from 0 to 255."""
        planes = np.ascontiguousarray(image.transpose(2, 0, 1)[None], np.float32)
        return _run(self._backbone, planes)[0]

    def respond(self, template_features: Floats, search: Image) -> Response:
        classes, edges = _run(self._head, template_features, self.features(search))
        left, top, right, bottom = edges.reshape(4, -1)
        boxes = np.column_stack([_X - left, _Y - top, left + right, top + bottom])
        return Response((classes[0, 1] - classes[0, 0]).ravel(), boxes)


@lru_cache(maxsize=2)
def load_network(folder: str) -> Network | None:
    """An empty name is no network."""
    return Network(Path(folder).expanduser().absolute()) if folder else None


def _run(session: Any, *inputs: Floats) -> list[Floats]:
    return list(session.run(None, dict(zip((each.name for each in session.get_inputs()), inputs))))


def _session(path: Path) -> Any:
    with from_pip("onnxruntime", "siamese.model"):
        import onnxruntime
    with from_pip("onnx", "siamese.model"):
        import onnx

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # its errors come back as exceptions
    try:
        model = onnx.load_model_from_string(path.read_bytes())
        ends = [
            each.type.tensor_type.shape.dim for each in (*model.graph.input, *model.graph.output)
        ]
        if (shapes := [[side.dim_value for side in end] for end in ends]) != _SHAPES[path.name]:
            raise ValueError(f"its inputs and outputs have the shapes {shapes}")
        if path.name == BACKBONE:  # it is declared for search images, and also takes templates
            for index, end in enumerate(ends):
                end[2].dim_param = end[3].dim_param = f"side_{index}"
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
    except OSError as error:
        raise InputError(f"siamese.model: {path}: {error.strerror}") from None
    except Exception as error:  # neither library's errors have a base class of their own
        cause = str(error).partition("\n")[0]
        raise InputError(f"siamese.model: {path} is not NanoTrack v3's file: {cause}") from None
