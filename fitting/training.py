"""Logistic regression in which each cue may only count the way that makes sense."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from rgbt_tracking.tracking.association.weights import CUES, Sum

DECAY = 2e-3
# A better likeness never counts against a candidate, whatever the footage happens to say.
FOR = """
    score margin template first_template likelihood weakest detector_score is_original worst_score
    to_distractor past_distractor nearest_surroundings signature_lead has_detection opinion
    mean_opinion opinion_lead log_odds
"""
AGAINST = """
    surprise unjolted across down size_change signature background scenery gap worst_surprise
    off_course off_course_boxes beside to_oldest beyond_oldest to_stored strangeness faintness
    missed_detections out_of_view swerve
"""
# For the holder these only echo the tracker's own earlier doubt, which would then feed on itself.
ECHOES = "off_course off_course_boxes size_change beside signature_lead lost_for out_of_view"


def train(question, table):
    """The `Sum` that answers one question best. Cues that never vary get no weight."""
    cues, labels, weights = table.cues, table.labels, table.weights / table.weights.sum()
    mean, spread = cues.mean(axis=0), cues.std(axis=0)
    bounds = [
        (0, 0)
        if not varies or (question == "holder" and name in ECHOES.split())
        else (0 if name in FOR.split() else None, 0 if name in AGAINST.split() else None)
        for name, varies in zip(CUES[question], spread > 1e-4)
    ]
    spread += 0.02
    columns = np.vstack([np.ones(len(cues), np.float32), ((cues - mean) / spread).T])
    decay = np.r_[0, np.full(len(mean), DECAY)]

    def loss(guess):
        log_odds = guess.astype(np.float32) @ columns
        value = weights @ (np.logaddexp(0, log_odds) - labels * log_odds).astype(float)
        slope = columns @ (weights * (expit(log_odds) - labels))
        return value + decay @ guess**2 / 2, slope + decay * guess

    best = minimize(loss, 0 * decay, jac=True, method="L-BFGS-B", bounds=[(None, None), *bounds]).x
    scaled = best[1:] / spread
    return Sum(float(best[0] - scaled @ mean), tuple(scaled.tolist()))
