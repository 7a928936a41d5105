"""The two cameras: their pixels, pairing, registration and geometry."""
