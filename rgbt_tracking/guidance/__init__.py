"""Where a target is, and how to point at it."""
