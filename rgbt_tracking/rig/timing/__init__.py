"""When each frame was taken, and which frames belong together."""
