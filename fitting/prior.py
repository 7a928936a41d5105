"""Rough log-odds for each cue. They play the first round, and hold where the footage is silent."""

import numpy as np

from rgbt_tracking.tracking.association.cues import IDENTITY_CUES, MATCH_CUES
from rgbt_tracking.tracking.association.weights import Network, Weights

MATCH = {
    "bias": 6,
    "surprise": -1.5,
    "across": -1,
    "down": -1,
    "height_change": -5,
    "signature": -6,
    "has_peak_cues": -5,
    "score": 5,
    "template": 4,
}
IDENTITY = {
    "bias": -3,
    "is_seen": 2,
    "recognition": 4,
    "template": 2.5,
    "stored_template": 2,
    "to_stored": -4,
    "latest_to_reference": -5,
    "usual": 4,
    "to_distractor": 1,
    "to_surroundings": 1,
    "beside": -5,
    "is_holder": 1.5,
    "holder_elsewhere": -2,
    "off_course": -0.5,
    "has_detection": 2,
    "has_peak": -3,
    "background": -3,
}
IDENTITY_RATE = {"bias": 1.5}


def _network(cues, *outputs):
    weights = np.array([[each.get(cue, 0) for each in outputs] for cue in cues], np.float32)
    biases = np.array([each["bias"] for each in outputs], np.float32)
    limits = np.outer([-9, 9], np.ones(len(cues)))
    return Network(limits, weights, biases, np.zeros((0, len(outputs))))


PRIOR = Weights(
    _network(MATCH_CUES, MATCH),
    _network(IDENTITY_CUES, IDENTITY, IDENTITY_RATE),
    _network(["log_odds"], {"bias": 0, "log_odds": 1}),
)

# The fit may not turn these round: a better likeness never counts against a candidate.
FOR = """
    score raw_score margin template first_template stored_template likelihood weakest recognition
    inside is_seen is_original is_holder is_lead match has_detection detector_score usual
    to_distractor to_surroundings latest_to_surroundings latest_to_distractor
"""
AGAINST = """
    surprise across down width_change height_change signature background gap swerve off_course
    off_course_boxes size_change holder_elsewhere beside dip missed_detections crowding worst_camera
    to_first to_reference to_stored to_earlier
    latest_to_first latest_to_reference latest_to_stored latest_to_earlier
"""


def signs(cues):
    return np.array([(cue in FOR.split()) - (cue in AGAINST.split()) for cue in cues])
