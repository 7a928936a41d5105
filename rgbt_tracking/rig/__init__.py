"""The two cameras: their topics, pixels, pairing, registration and geometry."""
