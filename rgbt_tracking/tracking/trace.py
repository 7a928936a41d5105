"""Why a frame was decided as it was, in types that JSON holds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from rgbt_tracking.tracking.association.belief import Belief
from rgbt_tracking.tracking.association.cues import LinkCues
from rgbt_tracking.tracking.scene.viewpoint import Viewpoint
from rgbt_tracking.tracking.track import Track


def trace_of(track: Track, belief: Belief, viewpoint: Viewpoint) -> dict[str, Any]:
    """Boxes are in track pixels. A frame with only a local search has no candidates."""
    return {
        "state": track.state.name,
        "confidence": track.confidence,
        "box": _rounded(track.box),
        "lead": belief.lead.number,
        "holder": belief.holder.number,
        "candidates": [
            {
                "source": candidate.source,
                "box": _rounded(viewpoint.box_to_picture(candidate.box)),
                "cues": _named(candidate.peak._fields, candidate.peak)
                if candidate.peak
                else {"detector_score": candidate.detector_score},
                "links": [
                    {
                        "tracklet": link.tracklet.number,
                        "log_odds": round(link.log_odds, 3),
                        "taken": link.is_taken,
                        "cues": _named(LinkCues._fields, link.cues),
                    }
                    for link in belief.links
                    if link.candidate is candidate
                ],
            }
            for candidate in belief.candidates
        ],
        "tracklets": [
            {
                "number": verdict.tracklet.number,
                "box": _rounded(viewpoint.box_to_picture(verdict.box)),
                "probability": round(verdict.tracklet.probability, 3),
                "cues": _named(verdict.cues._fields, verdict.cues),
            }
            for verdict in belief.verdicts
        ],
    }


def _rounded(values: Iterable[float]) -> list[float]:
    return [round(float(value), 3) for value in values]


def _named(names: Iterable[str], values: Iterable[float]) -> dict[str, float]:
    return dict(zip(names, _rounded(values)))
