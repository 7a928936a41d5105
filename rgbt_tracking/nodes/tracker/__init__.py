"""The parts of `tracker_node`."""
