"""What the tracker did in a recorded run, from its own output. Nothing is tracked again."""
