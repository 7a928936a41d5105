"""The way of a frame, shared by the live node and the offline commands."""
