"""Scores against labels, and their reports."""
