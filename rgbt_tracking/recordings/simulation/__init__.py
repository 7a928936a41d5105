"""Simulated cameras, with ground truth: on a street, on a gimbal and on a robot in a crowd."""

from rgbt_tracking.recordings.simulation.street import CHAPTERS, FIELD_OF_VIEW, PERIOD, Scene

__all__ = ["CHAPTERS", "FIELD_OF_VIEW", "PERIOD", "Scene"]
