"""Where a target is from the camera: its bearing and range, and whether to believe them."""
