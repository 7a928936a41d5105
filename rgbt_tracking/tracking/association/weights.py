"""The numbers that are fitted on labelled footage: small networks from named cues to log-odds."""

from __future__ import annotations

import json
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rgbt_tracking.algorithms.interface import Floats
from rgbt_tracking.errors import InputError
from rgbt_tracking.tracking.association.cues import IDENTITY_CUES, MATCH_CUES

SHIPPED = Path(__file__).with_name("weights.json")
_CUES = MATCH_CUES, IDENTITY_CUES, ("log_odds",)


class Network(NamedTuple):
    """A weighted sum of the cues, plus a weighted sum of a few tanh units of them."""

    limits: Floats  # (2, cues): the range that was seen in the fit
    weights: Floats  # (cues, outputs + units)
    biases: Floats
    unit_weights: Floats  # (units, outputs)

    def __call__(self, cues: ArrayLike) -> Floats:
        """Shape (rows, outputs), from (rows, cues)."""
        rows = np.minimum(np.maximum(np.asarray(cues, np.float32), self.limits[0]), self.limits[1])
        sums, outputs = rows @ self.weights + self.biases, self.unit_weights.shape[1]
        return np.asarray(sums[:, :outputs] + np.tanh(sums[:, outputs:]) @ self.unit_weights)


class Weights(NamedTuple):
    match: Network  # whether a candidate continues a tracklet
    identity: Network  # whether a tracklet is on the target, and how quickly to believe that
    calibration: Network  # whether a box that is claimed with those odds is on the target

    def save(self, path: Path) -> None:
        """A line for each cue: its lowest and highest value, and then its weights."""
        rows: dict[str, Floats] = {}
        for name, network, cues in zip(self._fields, self, _CUES):
            rows |= {
                f"{name}.cues.{cue}": row
                for cue, row in zip(cues, np.c_[network.limits.T, network.weights])
            }
            rows[f"{name}.biases"] = network.biases
            rows[f"{name}.units"] = network.unit_weights.ravel()
        lines = (f'"{key}": [{", ".join(f"{x:.4g}" for x in row)}]' for key, row in rows.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


@lru_cache(maxsize=4)
def load_weights(path: str) -> Weights:
    """An empty path gives the shipped weights."""
    try:
        rows = json.loads(Path(path or SHIPPED).read_bytes())
        return Weights(*map(partial(_network, rows), Weights._fields, _CUES, (1, 2, 1)))
    except OSError as error:
        raise InputError(f"tracking.weights: {Path(path).absolute()}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise InputError(f"tracking.weights: {path} is no file of weights, at {error}") from None


def _network(
    rows: dict[str, list[float]], name: str, cues: tuple[str, ...], outputs: int
) -> Network:
    table = np.array([rows[f"{name}.cues.{cue}"] for cue in cues], np.float32)
    biases, units = (np.array(rows[f"{name}.{part}"], np.float32) for part in ("biases", "units"))
    network = Network(
        table[:, :2].T.copy(), table[:, 2:].copy(), biases, units.reshape(-1, outputs)
    )
    if not np.isfinite(network(network.limits)).all():
        raise ValueError("a number is not finite")
    return network
