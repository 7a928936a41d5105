"""A target's life, written once for both algorithms."""
