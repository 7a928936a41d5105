"""Bags, videos, folders of frames and the simulated scene: reading and writing."""
