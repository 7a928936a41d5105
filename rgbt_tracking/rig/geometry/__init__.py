"""Relates pixels to rays, and the two cameras to each other."""
