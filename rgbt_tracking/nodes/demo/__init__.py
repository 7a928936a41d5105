"""Runs the nodes for `rgbt demo`, and plays a simulated robot to them."""
