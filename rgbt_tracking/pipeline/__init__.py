"""Takes frames through pairing, tracking and locating, for the node and `rgbt` alike."""
