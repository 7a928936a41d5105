"""The two papers' trackers behind one interface: arrays in, scores out."""
