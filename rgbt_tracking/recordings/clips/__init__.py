"""Reads videos, folders of frames and their labels."""
