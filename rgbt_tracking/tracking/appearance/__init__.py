"""Measures pixels against what is known of a target's looks. It decides nothing."""
