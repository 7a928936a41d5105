"""Draws overlays, and opens the windows in which a user picks boxes and points."""
