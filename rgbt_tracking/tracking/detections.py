"""Makes candidates of a detector's boxes, if the target is the kind of thing that it detects."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping

from rgbt_tracking.box import Box
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.appearance.cameras import Cameras
from rgbt_tracking.tracking.appearance.modality import ModalityModel
from rgbt_tracking.tracking.appearance.signature import cut_signatures
from rgbt_tracking.tracking.association.belief import MOST_TRACKLETS
from rgbt_tracking.tracking.association.candidate import Candidate
from rgbt_tracking.tracking.association.motion import Motion
from rgbt_tracking.tracking.association.tracklet import SAME_THING
from rgbt_tracking.tracking.scene.viewpoint import Viewpoint

LATEST = 1.0  # seconds; older boxes say too little about where things are now
DETECTED_SHARE = 0.25  # of the detector's runs must have had a box that fits the target


class DetectionFeed:
    """A head or a backpack fits no box of a person, so it is never pulled onto the whole."""

    def __init__(self, cameras: Cameras) -> None:
        self._cameras = cameras
        self._viewpoints: deque[tuple[float, Viewpoint]] = deque(maxlen=256)
        self._runs = 0
        self._share = 0.0
        self.advance()

    def advance(self) -> None:
        self._viewpoints.append((self._cameras.frame.stamp, self._cameras.viewpoint))

    def candidates(
        self, motion: Motion, is_tracking: bool, modalities: Mapping[Camera, ModalityModel]
    ) -> list[Candidate] | None:
        """None if the detector did not run, or has nothing to say about this target."""
        frame = self._cameras.frame
        found = frame.detections
        if not self._cameras.settings.loss_detection:
            return None
        if found is None or not 0 <= (age := frame.stamp - found.stamp) <= LATEST:
            return None
        then = next((v for stamp, v in reversed(self._viewpoints) if stamp <= found.stamp), None)
        if then is None:
            return None
        own = motion.box
        scored = [(then.box_from_picture(Box(*row[:4])), row[4]) for row in found.rows]
        if is_tracking:
            own = own.moved(-motion.velocity * age)
            fits = any(
                box.iou(own) > SAME_THING and abs(math.log(box.height / own.height)) < 0.3
                for box, _ in scored
            )
            self._runs += 1
            self._share += (fits - self._share) / min(self._runs, 30)
        if self._share < DETECTED_SHARE:
            return None
        scored.sort(key=lambda each: abs(complex(*each[0].center) - motion.center))
        del scored[MOST_TRACKLETS - 8 :]
        boxes = [box for box, _ in scored]
        signatures = cut_signatures(
            boxes, self._cameras, modalities, (found.images, then) if age else None
        )
        return [
            Candidate(box, signature, None, score, age=age)
            for (box, score), signature in zip(scored, signatures)
        ]
