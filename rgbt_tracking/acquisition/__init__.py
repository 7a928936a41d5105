"""Choosing a target: from a point, or from a detector's boxes."""
