"""The parts of `follow_node`."""
