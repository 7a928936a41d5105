"""Decides which candidate is the target, from numbers alone."""
