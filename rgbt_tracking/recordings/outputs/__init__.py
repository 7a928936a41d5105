"""Writes tracks and pictures as files."""
