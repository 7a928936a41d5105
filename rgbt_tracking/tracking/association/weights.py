"""The numbers that are fitted on labelled footage: weighted sums from named cues to log-odds."""

from __future__ import annotations

import json
import math
import operator
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rgbt_tracking.errors import InputError
from rgbt_tracking.tracking.association.cues import MATCH_CUES, IdentityCues

SHIPPED = {False: "weights.json", True: "weights_siamese.json"}  # by whether the network runs


class Sum(NamedTuple):
    bias: float
    weights: tuple[float, ...]

    def __call__(self, cues: Iterable[float]) -> float:
        return min(max(self.bias + sum(map(operator.mul, self.weights, cues)), -20), 20)


class Weights(NamedTuple):
    """Each gives the log-odds of one question."""

    peak: Sum  # does a peak continue a tracklet that may be the target?
    neighbour: Sum  # does it continue another, about which the target's models say nothing?
    detection: Sum  # does a detector's box continue a tracklet?
    network: Sum  # does the Siamese network's?
    holder: Sum  # is the tracklet that was last confirmed still on the target?
    challenger: Sum  # is another one on it?
    calibration: Sum  # is a box on it that is claimed with those odds?

    def save(self, path: Path) -> None:
        """Cues of no weight are left out."""
        sums = {
            name: {"bias": round(bias, 3)}
            | {cue: round(weight, 3) for cue, weight in zip(CUES[name], weights) if weight}
            for name, (bias, weights) in self._asdict().items()
        }
        path.write_text(json.dumps(sums, indent=2) + "\n")

    @classmethod
    def of(cls, sums: Mapping[str, Mapping[str, float]]) -> Weights:
        return cls(*(_named_sum(sums[name], cues) for name, cues in CUES.items()))


CUES = dict(zip(Weights._fields, [*[MATCH_CUES] * 4, *[IdentityCues._fields] * 2, ("log_odds",)]))


@lru_cache(maxsize=4)
def load_weights(path: str, has_network: bool = False) -> Weights:
    """An empty path gives the shipped weights."""
    file = Path(path).expanduser() if path else Path(__file__).with_name(SHIPPED[has_network])
    try:
        return Weights.of(json.loads(file.read_bytes()))
    except OSError as error:
        raise InputError(f"tracking.weights: {file.absolute()}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"tracking.weights: {path} is no file of weights, at {error}") from None


def _named_sum(weights: Mapping[str, float], cues: tuple[str, ...]) -> Sum:
    for name, weight in weights.items():
        if name not in ("bias", *cues) or not math.isfinite(weight):
            raise ValueError(f"{name!r}: {weight}")
    return Sum(weights["bias"], tuple(weights.get(cue, 0.0) for cue in cues))
