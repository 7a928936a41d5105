"""What a frame pair says as a whole: camera health, exposure and camera motion."""
